// The page's sections, from the merged report.
const HEAT_THREADS = 64, HEAT_REGIONS = 14;

const report = JSON.parse(document.getElementById("report-data").textContent);
const page = JSON.parse(document.getElementById("page-data").textContent);
const merged = report.merged;
for (const thread of report.threads) thread.regions ??= report.regions;

const keyOf = region => JSON.stringify(region.path);
const byPath = regions => new Map((regions ?? []).map(region => [keyOf(region), region]));
const pathText = path => path.join(" / ");
const repeats = byPath(merged.repeats);

// The wall time and each event. `of` gives its stats in a region.
const measures = [{name: "wall time", unit: "ns", of: region => region?.wall_ns},
                  ...report.events.map(event => ({...event, of: region => region?.counts[event.name]}))];
const events = measures.slice(1);

function numberColumn(name, value, unit) {
    return {name, value, show: row => amount(value(row), unit)};
}

// A row is the report, a thread, a program or a region.
const restsOnEstimate = (row, formula) =>
    events.some(({name}) => formula.includes(name) && (row.running?.[name] ?? row.counts[name].running) < 1);

function metricColumns(rows) {
    return report.formulas.filter(({name}) => rows.some(row => row.metrics[name] != null)).map(({name, formula, unit}) => ({
        name, value: row => row.metrics[name],
        show: row => (row.metrics[name] != null && restsOnEstimate(row, formula) ? "~" : "") + ratio(row.metrics[name], unit),
    }));
}

function totalsSection() {
    const tile = (name, text, note, title) => html("div", {class: "tile", title},
        html("div", {class: "faint"}, name), html("b", {}, text), html("div", {class: "faint"}, note));
    const runs = repeats.get("[]"), process = report.process;
    const caveats = event => [margin(event.of(runs)), event.scope === "all" ? "" : `${event.scope} only`,
                              event.source === "perf" ? "" : event.source].filter(Boolean).join(", ");
    return section("totals", "Totals", null, html("div", {class: "tiles"},
        tile("elapsed", amount(process.wall_ns, "ns"), margin(runs?.wall_ns)),
        events.map(event => tile(event.name, count(report.counts[event.name], event.running, event.unit),
                                 caveats(event), event.description)),
        metricColumns([report]).map(metric => tile(metric.name, metric.show(report))),
        process.unaccounted_cpu_ns > process.cpu_ns / 50
            ? tile("unaccounted CPU time", amount(process.unaccounted_cpu_ns, "ns")) : null));
}

// Gives each region its `children`, and returns the top ones. A report lists parents first.
function regionTree() {
    const top = [], lineage = [];
    for (const region of report.regions) {
        region.children = [];
        lineage[region.path.length] = region;
        (lineage[region.path.length - 1]?.children ?? top).push(region);
    }
    return top;
}

function regionColumns(nameCell) {
    const total = measure => ({
        name: measure.name, bar: true, value: region => measure.of(region).total,
        show: region => count(measure.of(region).total, measure.of(region).running, measure.unit) +
                        margin(measure.of(repeats.get(keyOf(region)))),
    });
    return [{name: "region", value: region => region.path.at(-1), show: nameCell},
            numberColumn("calls", region => region.calls), total(measures[0]),
            ...["self", "mean", "p50", "p99"].map(name => numberColumn(name, region => region.wall_ns[name], "ns")),
            {name: "distribution", show: region => sparkline(region.wall_ns)},
            ...events.map(total), ...metricColumns(report.regions)];
}

function regionsSection(distribution) {
    const top = regionTree(), folded = new Set();
    const filter = html("input", {type: "search", placeholder: "Filter", "aria-label": "Filter regions",
                                  input: () => table.redraw()});
    const matches = region => region.path.at(-1).toLowerCase().includes(filter.value.toLowerCase());
    const visible = (regions, sort) => sort(regions).flatMap(region => {
        const below = folded.has(region) && !filter.value ? [] : visible(region.children, sort);
        return below.length || matches(region) ? [region, ...below] : [];
    });
    const twisty = region => !region.children.length ? html("span", {class: "twisty"}) : html("button",
        {class: "twisty", "aria-label": "Fold", "aria-expanded": !folded.has(region),
         click: () => folded.delete(region) || folded.add(region)}, folded.has(region) ? "▸" : "▾");
    const columns = regionColumns(region =>
        html("span", {style: `padding-left:${14 * Math.min(region.path.length - 1, 12)}px`, title: pathText(region.path)},
             twisty(region), region.path.at(-1)));
    const table = sortableTable(columns, sort => visible(top, sort), columns[2], region => ({
        class: region === distribution.region ? "chosen" : null,
        click() {
            distribution.choose(region);
            table.redraw();
        },
    }));
    table.className = "choosable";
    return section("regions", "Regions", filter, table,
        html("p", {class: "faint"}, "Click a heading to sort, or a region to see its distribution."));
}

function distributionOf(stats, unit) {
    if (!stats.samples) return [html("p", {class: "faint"}, "No single call was measured.")];
    const figures = ["min", "p50", "mean", "p99", "max", "stddev"].map(name => `${name} ${amount(stats[name], unit)}`);
    const hasChart = stats.histogram.length > 0, axis = hasChart && scaleOf(stats).isWide ? ["logarithmic axis"] : [];
    return [hasChart ? distributionChart(stats, unit) : "",
            html("p", {class: "faint"}, [`${amount(stats.samples)} calls`, ...figures, ...axis].join(" · "))];
}

// The element has the chosen `region`, and a method to `choose` another.
function distributionSection() {
    const body = html("div"), name = html("bdi");
    const element = section("distribution", ["Single calls of ", name], null, body);
    let measure;
    element.choose = region => {
        element.region = region;
        name.textContent = plain(pathText(region.path));
        body.replaceChildren(...distributionOf(measure.of(region), measure.unit));
    };
    element.region = sorted(report.regions, region => region.wall_ns.samples > 1 ? region.wall_ns.total : null, true)[0];
    element.firstChild.append(chooser("Measure", measures, chosen => {
        measure = chosen;
        element.choose(element.region);
    }));
    return element;
}

const threadName = thread =>
    thread.name + (thread.tid ? ` (${thread.tid})` : thread.thread_count > 1 ? ` ×${thread.thread_count}` : "");

function heatCell(stats, peak, unit) {
    if (!stats) return html("td");
    const share = peak ? (stats.total ?? 0) / peak : 0;
    return html("td", {style: `background:hsl(213 70% ${96 - 62 * share}%);color:${share > 0.7 ? "#fff" : "#111"}`},
                count(stats.total, stats.running, unit));
}

function heatMap(threads, measure) {
    const regions = sorted(report.regions, region => measure.of(region).total, true).slice(0, HEAT_REGIONS);
    const rows = threads.map(thread => byPath(thread.regions))
        .map(own => regions.map(region => measure.of(own.get(keyOf(region)))));
    const peaks = regions.map((_, i) => largest(rows.map(row => row[i]?.total)));
    return html("table", {class: "heat"},
        html("thead", {}, html("tr", {}, html("th"),
                               regions.map(region => html("th", {title: pathText(region.path)}, region.path.at(-1))))),
        html("tbody", {}, rows.map((row, i) => html("tr", {}, html("th", {}, threadName(threads[i])),
                                                    row.map((stats, k) => heatCell(stats, peaks[k], measure.unit))))));
}

function heatSection() {
    const all = report.threads.filter(thread => thread.regions.length), body = html("div", {class: "scroll"});
    const busiest = new Set(sorted(all, thread => thread.cpu_ns, true).slice(0, HEAT_THREADS));
    const threads = all.filter(thread => busiest.has(thread));
    const isCut = all.length > HEAT_THREADS || report.regions.length > HEAT_REGIONS;
    return section("heat-map", "Heat map: threads by regions",
        chooser("Measure", measures, measure => body.replaceChildren(heatMap(threads, measure))), body,
        html("p", {class: "faint"}, "In each region, the darkest thread has the most.", !isCut ? "" :
            ` Shown: the top ${threads.length} of ${amount(all.length)} threads and ` +
            `${Math.min(HEAT_REGIONS, report.regions.length)} of ${amount(report.regions.length)} regions.`));
}

function rowsSection(id, title, rows, firstColumns) {
    const cpu = {...numberColumn("CPU time", row => row.cpu_ns, "ns"), bar: true};
    const counts = events.map(({name, unit}) =>
        ({name, bar: true, value: row => row.counts[name], show: row => count(row.counts[name], row.running[name], unit)}));
    const notes = rows.some(row => row.note) ? [{name: "note", show: row => row.note}] : [];
    return section(id, title, null,
        sortableTable([...firstColumns, cpu, ...counts, ...metricColumns(rows), ...notes], sort => sort(rows), cpu));
}

function ranksTable(measure) {
    const name = region => region.path.length ? pathText(region.path) : "(whole rank)";
    const figure = key => region => measure.of(region)?.[key];
    return sortableTable([
        {name: "region", value: name, show: name},
        numberColumn("ranks", region => (figure("samples")(region) ?? 0) / merged.runs),
        ...["min", "mean", "max"].map(key => numberColumn(key, figure(key), measure.unit)),
        {name: "on rank", value: figure("max_rank"), show: region => String(figure("max_rank")(region) ?? "n/a")},
        {name: "imbalance (max / mean)", value: figure("imbalance"), show: region => ratio(figure("imbalance")(region), "×")},
    ], sort => sort(merged.ranks), null);
}

function ranksSection() {
    const body = html("div");
    return section("ranks", "Across ranks",
                   chooser("Measure", measures, measure => body.replaceChildren(ranksTable(measure))), body);
}

// The rates between an image's points, of the process (subject 0) or a region. The first starts from 0.
function stepsOf(image, subject, measure) {
    return image.points.map((point, i) => {
        const last = image.points[i - 1], from = last?.[0][0] ?? 0, to = point[0][0];
        const now = point[subject][measure], then = last ? last[subject][measure] : 0;
        return {from, to, rate: now == null || then == null || now < then ? NaN : 1e9 * (now - then) / (to - from)};
    }).filter(step => Number.isFinite(step.rate));
}

function seriesSection() {
    const {images, regions, image_count} = page.series, body = html("div");
    const imageName = image => `${image.command[0]} (${image.rank == null ? `pid ${image.pid}` : `rank ${image.rank}`})`;
    const ofProcesses = measure => images.map(image => ({name: imageName(image), steps: stepsOf(image, 0, measure)}));
    const ofRegions = image => measure =>
        regions.map((path, i) => ({name: pathText(path), steps: stepsOf(image, i + 1, measure)}));
    const views = [{name: "processes", lines: ofProcesses}];
    if (regions.length)
        views.push(...images.map(image => ({name: `regions of ${imageName(image)}`, lines: ofRegions(image)})));
    let view = views[0], measure;
    const draw = () => body.replaceChildren(...seriesChart(view.lines(measures.indexOf(measure)), measure.unit));
    return section("time-series", "Over time", [
        chooser("Measure", [...events, measures[0]], chosen => { measure = chosen; draw(); }),
        chooser("Lines", views, chosen => { view = chosen; draw(); }),
    ], body, image_count > images.length
        ? html("p", {class: "faint"}, `Shown: the busiest ${images.length} of ${amount(image_count)} processes.`) : null);
}

function notesSection() {
    const cost = report.marker_cost;
    const notes = [
        ...report.dropped.map(({name, reason}) => html("p", {class: "warning"}, `Dropped ${name}: ${reason}`)),
        ...report.warnings.map(warning => html("p", {class: "warning"}, `Warning: ${warning}`)),
        report.advice && html("p", {}, `Advice: ${report.advice}`),
        cost && html("p", {}, `A pair of markers cost ${amount(cost.pair_ns, "ns")} (${cost.read_path}).`),
        merged.runs > 1 && html("p", {}, "Totals are the mean of the runs; ± is its 95% confidence interval."),
    ].filter(Boolean);
    return notes.length ? section("notes", "Notes", null, notes) : null;
}

function render() {
    const command = report.process.command.join(" "), hasRegions = report.regions.length > 0;
    const distribution = hasRegions ? distributionSection() : null;
    const hasWarnings = report.warnings.length + report.dropped.length > 0;
    const nameColumn = (name, text) => ({name, value: text, show: text});
    document.title = plain(`pmcinject: ${command}`);
    fill(document.querySelector("main"), {}, [
        html("h1", {}, command.length > 200 ? `${command.slice(0, 200)}…` : command),
        html("p", {class: "faint"}, `${page.summary} · ${report.process.host}`),
        totalsSection(),
        hasWarnings ? notesSection() : null,
        hasRegions ? [regionsSection(distribution), distribution] : null,
        report.threads.some(thread => thread.regions.length) ? heatSection() : null,
        merged.ranks?.[0].wall_ns.samples > merged.runs ? ranksSection() : null,
        page.series.images.length ? seriesSection() : null,
        merged.programs.length > 1 ? rowsSection("programs", "Programs", merged.programs,
            [nameColumn("program", row => row.name), numberColumn("processes", row => row.processes)]) : null,
        report.threads.length ? rowsSection("threads", "Threads", report.threads, [nameColumn("thread", threadName)]) : null,
        hasWarnings ? null : notesSection(),
    ]);
}

render();
