#!/usr/bin/env bats
# pmcinject report --format html, in headless Chromium.
load helpers
load reports

# in_browser PAGE: runs the script on standard input after the page's own. In it, `all(selector)`
# gives elements, `texts(selector)` their texts, and `same(actual, expected)` checks.
in_browser() {
    {
        sed 's|^<main>|<script>onerror = message => { window.failure ??= message; }</script>&|' "$1"
        echo '<script>{
            const all = selector => [...document.querySelectorAll(selector)];
            const texts = selector => all(selector).map(element => element.textContent);
            const same = (actual, expected) => {
                if (JSON.stringify(actual) !== JSON.stringify(expected)) throw Error(JSON.stringify([actual, expected]));
            };'
        cat
        echo '}</script><script>document.documentElement.replaceChildren(window.failure ?? "all is well")</script>'
    } >checked.html
    HOME=$PWD timeout 100 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir=profile --dump-dom "file://$PWD/checked.html" >dom.html 2>browser.log
    contains "$(head -c 2000 dom.html)" '>all is well</html>'
}

@test "the page has a sortable tree, distributions, a heat map, ranks and time series" {
    for rank in 0 1; do
        for sequence in 1 2 3; do
            sample jsonl rank=$rank pid=1$rank sequence=$sequence wall=${sequence}000000000 \
                scale=$((sequence * sequence * (rank + 1))) regions=3 depth=2
        done
    done >job.jsonl
    pmcinject report -o page.html job.jsonl
    in_browser page.html <<'SCRIPT'
const names = () => texts("#regions tbody td:first-child").map(text => text.replace(/[▾▸]/, ""));
const click = name => all("#regions th button").find(button => button.textContent === name).click();
const choose = (list, index) => { list.selectedIndex = index; list.dispatchEvent(new Event("change")); };
same(names(), ["region 2", "region 1", "deep", "deep", "region 0"]);
click("region");
same(names(), ["deep", "deep", "region 0", "region 1", "region 2"]);
click("region");
same(names(), ["region 2", "region 1", "region 0", "deep", "deep"]);
all("#regions button.twisty")[0].click();
same(names().length, 4);

all("#regions tbody tr")[1].click();
choose(all("#distribution select")[0], 2);
same(texts("#distribution h2"), ["Single calls of region 1"]);
same(texts("#distribution p")[0].startsWith("400 calls · min 1 · p50 50 · mean 50.5 · p99 99 · max 100"), true);
same(texts("#distribution rect").reduce((sum, text) => sum + parseInt(text), 0), 400);

same(all("#heat-map tbody tr").map(row => row.cells[3].textContent), ["45.5 ms", "90.9 ms", "90.9 ms", "182 ms"]);
same(new Set(all("#heat-map tbody tr").map(row => row.cells[3].style.background)).size, 3);

choose(all("#ranks select")[0], 2);
same(texts("#ranks tbody tr:first-child td"), ["(whole rank)", "2", "180,000", "270,000", "360,000", "1", "1.33 ×"]);

choose(all("#time-series select")[0], 1);
same(all("#time-series path").length, 2);
same(texts("#time-series text").includes("200,000/s"), true);
choose(all("#time-series select")[1], 1);
same(all("#time-series path").length, 5);
same(texts("#totals b").slice(2, 5), ["540,000", "~540,000 (50%)", "n/a"]);
same(texts("#regions tbody tr:first-child td").at(-2), "~50.5");
same(performance.getEntriesByType("resource"), []);
SCRIPT
}

@test "names stay text, and 2,000 regions are shown a part at a time" {
    name='</script><!--<img src=x onerror="window.failure=1">'
    workers real.json 1 2 "$name"
    sample json run=2 threads=1 events=2 regions=2000 name=__proto__ name=$'left\xe2\x80\xaeright' >many.json
    pmcinject report -o page.html real.json many.json
    lacks "$(cat page.html)" '<img'
    in_browser page.html <<'SCRIPT'
same(all("#regions tbody tr").length, 200);
const filter = all("#regions input")[0];
filter.value = "onerror";
filter.dispatchEvent(new Event("input"));
same(texts("#regions tbody td:first-child"), ['\x3c/script>\x3c!--\x3cimg src=x onerror="window.failure=1">']);
same(all("img"), []);
filter.value = "right";
filter.dispatchEvent(new Event("input"));
same(texts("#regions tbody td:first-child"), ["left\\xe2\\x80\\xaeright"]);
same(texts("#threads td").some(text => text.includes("\x3c/script>\x3c!--\x3ci")), true);
SCRIPT
}

@test "a report of one thread without events gives a page too" {
    PMC_EVENTS=none pmcinject run -f getpwuid -o report.json id
    pmcinject report --format html report.json >page.html
    in_browser page.html <<<'same(all("section").map(section => section.id).filter(id => id != "notes").slice(0, 5),
        ["totals", "regions", "distribution", "heat-map", "threads"]);'
}
