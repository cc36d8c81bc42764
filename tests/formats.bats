#!/usr/bin/env bats
# The text, JSON and CSV writers.
load helpers
load reports

# csv_holds PYTHON_CONDITION: of `rows` in report.csv; row(column=value...) is the only such row.
csv_holds() {
    python3 -c 'import csv, sys
rows = list(csv.DictReader(open("report.csv", newline="", encoding="utf-8"), strict=True))
assert all(None not in r and None not in r.values() for r in rows), "ragged"
def row(**wanted):
    found, = [r for r in rows if wanted.items() <= r.items()]
    return found
assert eval("(" + sys.argv[1] + ")")' "$1"
}

@test "JSON has every figure of a region" {
    sample json threads=1 >report.json
    holds 'region("outer") | .calls == 100 and (.wall_ns | .total == 5050000 and .min == 1000
        and .max == 100000 and .mean == 50500 and (.stddev - 28866.07 | fabs) < 0.01
        and (.p50 / 50000 - 1 | fabs) < 0.02 and (.p99 / 99000 - 1 | fabs) < 0.02
        and ([.histogram[][1]] | add) == 100 and .histogram == (.histogram | sort))'
    holds 'region("outer/inner").counts["page-faults"] | .p50 == 50 and .p99 == 99 and .samples == 100'
    holds '.threads[0].regions == .regions and .marker_cost.pair_ns == 25.5 and .process.rank == null'
}

@test "JSON marks estimates, and has null for what is unknown" {
    sample json noted=1 >report.json
    holds 'event("cycles").running == 0.5 and event("never").running == 0 and event("task-clock").running == 1'
    holds '.counts.never == null and all(.threads[]; .counts.never == null and .running.cycles == 0.5)'
    holds 'region("outer").counts | .cycles.running == 0.5 and (.never | [.total, .self, .min, .mean, .p99] | all(. == null))'
    holds 'region("outer").metrics | .["per-call"] == 50.5 and .missing == null'
    holds '.metrics.tiny == 5e-8 and [.threads[].note] == [null, "no descriptor was left for it"]'
}

@test "JSON Lines is the same report on one line" {
    [[ $(sample jsonl | wc -l) == 1 ]]
    [[ $(sample jsonl) == "$(sample json | tr -d '\n')" ]]
}

@test "JSON is valid whatever bytes a name has, and different names stay different" {
    sample json name=$'q"\\\n\t\e\x7f' name='日本語😀' name=$'\xff' name=$'\xfe' name=$'cut\xe6\x97' \
        name=$'\xed\xa0\x80' name=$'\xc0\xaf' name= >report.json
    python3 -c 'import json
names = [r["path"][0] for r in json.loads(open("report.json", "rb").read().decode("utf-8"))["regions"]]
assert names == ["q\"\\\n\t\x1b\x7f", "日本語😀", r"\xff", r"\xfe", r"cut\xe6\x97", r"\xed\xa0\x80", r"\xc0\xaf", ""], names'
    pmcinject report --format json report.json | jq .regions | diff - <(jq .regions report.json)
}

@test "CSV has one figure a row, and leaves unknown ones empty" {
    sample csv noted=2 >report.csv
    csv_holds 'row(level="process", name="page-faults")["total"] == "20000"
        and row(level="region", region="outer/inner", name="wall_ns")["total"] == "7575000"
        and row(level="thread-region", tid="1001", region="outer", name="page-faults")["p99"] == "99"
        and row(level="region", region="outer", name="cycles")["running"] == "0.5"
        and row(level="region", region="outer", name="never")["total"] == ""
        and row(level="region", region="outer", kind="metric", name="per-call")["total"] == "50.5"
        and "descriptor" in row(level="thread", tid="1002", name="cycles")["note"]
        and row(kind="dropped", name="branches")["note"] == "no PMU"
        and "still open" in row(kind="warning")["note"]'
}

@test "a name in CSV is never a formula, and survives quotes, commas and great length" {
    sample csv threads=1 name='=1+1' name=' +a' name=-b name=@c name=$'x,"y";\nz' name=$'\e[2J\xff' \
        name="$(printf 'n%.0s' {1..400})" >report.csv
    csv_holds '[r["region"] for r in rows if r["level"] == "region" and r["name"] == "wall_ns"] ==
        ["\x27=1+1", "\x27 +a", "\x27-b", "\x27@c", "x,\"y\";\nz", r"\x1b[2J\xff", "n" * 400]'
}

@test "text has totals, threads by CPU time, the region tree and notes, in that order" {
    run -0 sample text noted=1 unaccounted=9000000
    matches "$output" '^pmcinject: ./sample --flag \(pid 1001, exit status 0\)$'
    matches "$output" ' 30\.000  ms  task-clock'
    matches "$output" '~20,000 +cycles .*estimate: ran 50.0%, user only'
    matches "$output" '<not counted> +never'
    matches "$output" '20,000 +page-faults +666,667 per CPU second'
    matches "$output" '9\.000  ms  unaccounted CPU time'
    matches "$output" '^  outer +200 +15\.2 ms .* 2 +1\.33x .*~10,100 \(50%\) +n/a'
    matches "$output" '^    inner '
    [[ $output == *elapsed*worker-2*worker-1*'[1] no descriptor'*outer*'markers: 26 ns'*'dropped: instructions, branches: no PMU'*warning:*advice:* ]]
}

@test "a metric stands beside the event that it is about" {
    run -0 workers /dev/stdout 1 1
    matches "$output" 'ms  task-clock +[0-9.]+ cpus-utilized'
}

@test "text fits a screen, and says what it left out" {
    run -0 sample text events=2 threads=20 idle=50 regions=100
    matches "$output" '\(8 more threads\) +360 ms +80,000'
    matches "$output" '\(50 idle threads\) +50\.0 us +500,000'
    contains "$output" '70 shorter regions left out'
    contains "$output" 'region 99'
    lacks "$output" 'region 69 '
    ((${#lines[@]} < 60))
    sample json events=2 threads=3 idle=50 regions=100 >report.json
    run -0 pmcinject report --all report.json
    contains "$output" 'region 0 '
    contains "$output" 'idle-53'
    lacks "$output" 'left out'
}

@test "many events continue in further blocks" {
    run -0 sample text events=40
    [[ $(wc -L <<<"$output") -le 120 ]]
    [[ $(grep -c '^  outer ' <<<"$output") -gt 2 ]]
    [[ $(grep '^  outer ' <<<"$output" | grep -o ' 10,100' | wc -l) == 37 ]]
}

@test "the library's tables fit its terminal" {
    python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' sh -c "stty cols 70
        LD_PRELOAD=$LIB $BIN/report/workers 2 2" </dev/null | tr -d '\r' >screen
    grep '^  step ' screen >rows
    cat -s screen | diff - screen
    (($(wc -l <rows) > 1 && $(wc -L <rows) <= 70))
}

@test "text stays aligned and cannot control the terminal" {
    sample text events=2 name=plain name='日本語' name=$'e\xcc\x81' name=$'\e[2J\r\n\xc2\x9b\xe2\x80\xae' \
        name="$(printf '語%.0s' {1..40})" >report.txt
    python3 -c 'import unicodedata as u
text = open("report.txt", "rb").read().decode("utf-8")
assert all(c == "\n" or u.category(c)[0] != "C" for c in text)
rows = [line for line in text.split("\n") if line.endswith("10,100")]
widths = {sum(0 if u.combining(c) else 1 + (u.east_asian_width(c) == "W") for c in row) for row in rows}
assert len(rows) == 5 and len(widths) == 1, rows'
}

@test "no format needs 2 kB of stack, however deep the regions" {
    for format in text json csv; do
        sample $format check-stack=1 depth=300 idle=5 name=$'\xff日' >/dev/null
    done
}
