// Elements, numbers and tables. Text enters the page only as text nodes and attribute values.
"use strict";

const ROWS_AT_A_TIME = 200;

// As on a terminal. An override of the direction would reverse the figures that follow a name.
const plain = text => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, character =>
    encodeURIComponent(character).toLowerCase().replaceAll("%", "\\x"));

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name, value);
        else if (value != null) element.setAttribute(name, value);
    }
    element.append(...children.flat().filter(child => child != null)
        .map(child => typeof child === "string" ? plain(child) : child));
    return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function section(id, title, controls, ...body) {
    return html("section", {id}, html("header", {}, html("h2", {}, title), controls), ...body);
}

// A drop-down list of `items`, which have names. Calls `show` now, and on each change.
function chooser(label, items, show) {
    const list = html("select", {"aria-label": label, change: () => show(items[list.selectedIndex])},
                      items.map(item => html("option", {}, item.name)));
    show(items[0]);
    return list;
}

const largest = values => values.reduce((most, value) => value > most ? value : most, 0);
const rounded = (value, digits) => value.toLocaleString("en-US", {maximumSignificantDigits: digits});

function amount(value, unit = "") {
    if (value == null) return "n/a";
    const isTime = unit === "ns";
    if (!isTime && value < 1e7) return rounded(value, value < 100 ? 3 : Math.floor(Math.log10(value)) + 1);
    const units = isTime ? ["ns", "µs", "ms", "s"] : ["", "k", "M", "G", "T", "P", "E"];
    while (value >= 999.5 && units.length > 1) {
        value /= 1000;
        units.shift();
    }
    return `${rounded(value, isTime && value < 1000 ? 3 : 4)} ${units[0]}`;
}

function count(value, running, unit) {
    if (value == null || running >= 1) return amount(value, unit);
    return `~${amount(value, unit)} (${rounded(Math.min(100 * running, 99), 2)}%)`;
}

const ratio = (value, unit) => value == null ? "n/a" : `${amount(value)}${unit === "%" ? "" : " "}${unit}`.trim();
const margin = runs => runs?.ci95 && runs.mean ? ` ±${rounded(100 * runs.ci95 / runs.mean, 2)}%` : "";

// Rows without a value come last, whichever the direction.
function sorted(rows, value, descending) {
    return rows.map(row => [value(row), row]).sort(([a], [b]) => {
        if (a == null || b == null) return (a == null) - (b == null);
        const order = typeof a === "string" ? a.localeCompare(b, "en", {numeric: true}) : a - b;
        return descending ? -order : order;
    }).map(([, row]) => row);
}

/*
 * A table sorted by a click on a heading. A column has a `name`, a row's `value` to sort by and what
 * to `show`; with `bar`, the value is drawn too. `list(sort)` gives the rows in order, and
 * `attributes(row)` those of its element. The result has a `redraw` method.
 */
function sortableTable(columns, list, sortBy, attributes = () => ({})) {
    const box = html("div");
    let descending = true, limit = ROWS_AT_A_TIME;
    const heading = column => html(
        "th", {"aria-sort": column === sortBy ? (descending ? "descending" : "ascending") : null},
        !column.value ? column.name : html("button", {click() {
            descending = column === sortBy ? !descending : column !== columns[0];
            sortBy = column;
            box.redraw();
        }}, column.name));
    box.redraw = () => {
        const rows = list(some => sortBy ? sorted(some, sortBy.value, descending) : some);
        const peaks = columns.map(column => column.bar && largest(rows.map(column.value)));
        const cells = row => columns.map((column, i) => html(
            "td", peaks[i] ? {class: "bar", style: `--share:${100 * column.value(row) / peaks[i]}%`} : {},
            column.show(row)));
        const scrolled = box.firstChild?.scrollTop ?? 0;
        box.replaceChildren(html("div", {class: "scroll"}, html("table", {class: "sortable"},
            html("thead", {}, html("tr", {}, columns.map(heading))),
            html("tbody", {}, rows.slice(0, limit).map(row => html("tr", attributes(row), cells(row)))))));
        box.firstChild.scrollTop = scrolled;
        if (rows.length > limit)
            box.append(html("p", {}, html("button", {click() { limit *= 3; box.redraw(); }},
                                          `Show more of the other ${amount(rows.length - limit)} rows`)));
    };
    box.redraw();
    return box;
}
