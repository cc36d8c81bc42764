// Distributions and time series, as SVG.
const COLOURS = ["#2f7ed8", "#e8820c", "#2ca05a", "#d6453d", "#8a63c9", "#17a2b0", "#c9569e", "#8c8c2b"];
const CHART = {width: 1200, height: 220, left: 80, right: 1150, top: 22, bottom: 194};

const toX = share => CHART.left + share * (CHART.right - CHART.left);
const toY = share => CHART.bottom - share * (CHART.bottom - CHART.top);

// `xText` and `yText` label a position from 0 to 1. A label that repeats its neighbour is left out.
function chart(label, xText, yText, ...marks) {
    const ticks = (text, draw) => [0, 0.25, 0.5, 0.75, 1]
        .filter(share => !share || text(share) !== text(share - 0.25)).flatMap(share => draw(share, text(share)));
    return svg("svg", {class: "chart", role: "img", "aria-label": label, viewBox: `0 0 ${CHART.width} ${CHART.height}`},
        ticks(yText, (share, text) => [
            svg("line", {class: "rule", x1: CHART.left, x2: CHART.right, y1: toY(share), y2: toY(share)}),
            svg("text", {x: CHART.left - 10, y: toY(share) + 4, "text-anchor": "end"}, text)]),
        ticks(xText, (share, text) =>
            svg("text", {x: toX(share), y: CHART.bottom + 18, "text-anchor": "middle"}, text)),
        ...marks);
}

// From a value to its position between the least and the most, and back; by ratio if they are far apart.
function scaleOf(stats) {
    const isWide = stats.max > 20 * (stats.min + 1);
    const [to, from] = isWide ? [Math.log1p, Math.expm1] : [Number, Number];
    const low = to(stats.min), span = to(stats.max) - low;
    return {
        isWide,
        position: value => span ? Math.min(Math.max((to(value) - low) / span, 0), 1) : 0.5,
        value: position => from(low + position * span),
    };
}

// The calls in each of `size` columns.
function columnsOf(stats, size) {
    const scale = scaleOf(stats), columns = new Array(size).fill(0);
    for (const [value, calls] of stats.histogram) columns[Math.round(scale.position(value) * (size - 1))] += calls;
    return columns;
}

function sparkline(stats) {
    if (stats.samples < 2 || !stats.histogram.length) return "";
    const columns = columnsOf(stats, 18), peak = largest(columns);
    const outline = columns.map((calls, i) => calls ? `M${5 * i} 16h4v-${Math.max(16 * calls / peak, 1)}h-4z` : "");
    return svg("svg", {class: "spark", viewBox: "0 0 90 16"}, svg("path", {class: "column", d: outline.join("")}));
}

function distributionChart(stats, unit) {
    const size = 61, columns = columnsOf(stats, size), scale = scaleOf(stats);
    const peak = 4 * Math.ceil(largest(columns) / 4);
    const at = position => amount(Math.round(scale.value(position)), unit);
    const bars = columns.map((calls, i) => {
        const position = i / (size - 1), height = Math.max(CHART.bottom - toY(calls / peak), 2);
        return !calls ? null : svg("rect",
            {class: "column", x: toX(position) - 7, width: 14, y: CHART.bottom - height, height},
            svg("title", {}, `${amount(calls)} calls near ${at(position)}`));
    });
    const marks = ["p50", "p99"].flatMap((name, i) => {
        const x = toX(scale.position(stats[name]));
        return [svg("line", {class: "mark", x1: x, x2: x, y1: 4, y2: CHART.bottom}),
                svg("text", {x: x + (i ? 4 : -4), y: 14, "text-anchor": i ? "start" : "end"}, name)];
    });
    return chart("Calls by their cost", share => stats.min < stats.max ? at(share) : "",
                 share => amount(share * peak), bars, marks);
}

// A line has a `name` and `steps`: the rate from one time to another, in nanoseconds.
function seriesChart(lines, unit) {
    const steps = lines.flatMap(line => line.steps);
    const end = largest(steps.map(step => step.to)) || 1, peak = largest(steps.map(step => step.rate)) || 1;
    const outline = line => line.steps.map((step, i) =>
        `${line.steps[i - 1]?.to === step.from ? "L" : "M"}${toX(step.from / end)} ${toY(step.rate / peak)}` +
        `H${toX(step.to / end)}`).join("");
    return [
        chart("Rates over time", share => amount(share * end, "ns"), share => `${amount(share * peak, unit)}/s`,
              lines.map((line, i) => svg("path", {class: "line", stroke: COLOURS[i], d: outline(line)},
                                         svg("title", {}, line.name)))),
        html("p", {class: "legend"}, lines.map((line, i) =>
            html("span", {}, html("i", {style: `background:${COLOURS[i]}`}), html("bdi", {}, line.name)))),
    ];
}
