#!/usr/bin/env bats
# pmcinject diff.
load helpers
load reports

# changed JQ_FILTER: writes before.json, and after.json as the filter changes it.
changed() {
    sample json >before.json
    jq "$1" before.json >after.json
}

@test "real runs: growth is shown by region and event, and fails a limit" {
    workers before.json 2 10
    workers after.json 2 12
    run -1 pmcinject diff --fail-over page-faults=5% before.json after.json
    matches "$output" 'page-faults +300 +360 +\+20\.00% +OVER 5%'
    matches "$output" 'calls +20 +24 +\+20\.00%'
    contains "$output" step/touch
    run -0 pmcinject diff --fail-over 'page-faults@step/*=20%' before.json after.json
    run -0 pmcinject diff --fail-over page-faults@step/touch=0% after.json before.json
    run -0 pmcinject diff before.json after.json
}

@test "a limit covers the total and every region, unless it names some" {
    changed '.regions[1].counts["page-faults"].total *= 2'
    run -1 pmcinject diff --fail-over task-clock=1% --fail-over page-faults=99.5% before.json after.json
    run -0 pmcinject diff --fail-over page-faults=100% before.json after.json
    run -0 pmcinject diff --fail-over page-faults@=1% --fail-over page-faults@outer=1% before.json after.json
    changed '.process.wall_ns *= 2'
    run -1 pmcinject diff --fail-over wall_ns=50% before.json after.json
}

@test "growth from nothing is over any limit" {
    changed '.counts["page-faults"] = 0'
    run -1 pmcinject diff --fail-over page-faults=1000% after.json before.json
    contains "$output" "from 0"
}

@test "a few microseconds fail a time limit only in a region that it names" {
    changed '.regions[1].counts["task-clock"].total *= 2'
    run -0 pmcinject diff --fail-over task-clock=5% before.json after.json
    run -1 pmcinject diff --fail-over task-clock@outer/inner=5% before.json after.json
}

@test "repeats give a change its noise, merged beforehand or not" {
    for run in 1 2 3; do
        sample jsonl run=$run scale=$((9 + run)) >>before.jsonl
        sample jsonl run=$run scale=$((10 + run)) >>after.jsonl
    done
    run -0 pmcinject diff before.jsonl after.jsonl
    # Both deviate by 20,000: t = 2.776 for 4 degrees, times 20,000 * sqrt(2 / 3), over 220,000.
    matches "$output" 'page-faults +220,000 +240,000 +\+9\.09% +\+-20\.61% +within noise'
    pmcinject report -o before.json before.jsonl
    pmcinject report -o after.json after.jsonl
    diff <(pmcinject diff before.json after.json | tail -n +3) <(pmcinject diff before.jsonl after.jsonl | tail -n +3)
}

@test "regions that come or go are marked" {
    sample json name=kept name=old >before.json
    sample json name=kept name=$'new\e[2J' >after.json
    run -0 pmcinject diff --fail-over page-faults=1% before.json after.json
    contains "$output" 'old (gone)'
    contains "$output" 'new\x1b[2J (new)'
    refused "after.json has no count of page-faults for the region old" diff --fail-over page-faults@old=1% before.json after.json
    refused "no region has that path" diff --fail-over page-faults@typo=1% before.json after.json
}

@test "a run that crashed or stopped early cannot be compared" {
    sample json >good.json
    sample json ended=1 status=11 >crashed.json
    refused "killed by SIGSEGV" diff good.json crashed.json
    refused "killed by SIGSEGV" diff crashed.json crashed.json
    refused "still running" diff good.json <(sample json ended=3)
    refused "until exec" diff good.json <(sample json ended=2)
    refused "exit status is 0 in good.json but 1" diff good.json <(sample json status=1)
    refused "cut short" diff good.json <(sample jsonl && sample jsonl pid=2 | head -c 99)
    merge good.json <(sample json pid=2 start=2000 ended=1 status=6)
    refused "killed by SIGABRT" diff good.json report.json
    merge good.json <(sample json run=2 start=2000 ended=1 status=15)
    refused "killed by SIGTERM" diff good.json report.json
    merge good.json <(sample json pid=2 start=2000 ended=1 status=13)
    run -0 pmcinject diff good.json report.json
}

@test "a limit on an event that is missing cannot pass" {
    changed '.threads[0] |= (.note = "no descriptor" | .counts.cycles = null)'
    refused "the event nonsense is missing" diff --fail-over nonsense=5% before.json before.json
    refused "was dropped in before.json: no PMU" diff --fail-over branches=5% before.json before.json
    refused "no count of never" diff --fail-over never=5% before.json before.json
    refused "missing from some threads" diff --fail-over cycles=5% before.json after.json
    refused "the event cycles is missing" diff --fail-over cycles=5% before.json <(sample json events=2)
    merge before.json <(sample json pid=2 events=2)
    refused "missing from some threads or processes" diff --fail-over cycles=500% before.json report.json
}

@test "counts of another scope or source cannot pass" {
    changed '.events[1].source = "perf"'
    refused 'cycles has the scope "user" in before.json but "all"' diff before.json <(sample json scope=0)
    refused "from rusage in before.json but from perf" diff --fail-over page-faults=5% before.json after.json
    contains "$(pmcinject diff before.json after.json)" "warning: from perf in one"
}

@test "a limit is checked for its form, and its event may hold equals signs" {
    changed .
    for limit in cycles cycles= =5% cycles=x% cycles=5%% cycles=nan%; do
        refused "write a limit as" diff --fail-over $limit before.json after.json
    done
    refused "two reports are needed" diff before.json
    sed -i 's|"cycles"|"cpu/event=0x3c/"|g' before.json
    run -0 pmcinject diff --fail-over cpu/event=0x3c/=5% before.json before.json
}

@test "colour is for terminals only" {
    changed '.counts["page-faults"] *= 2'
    contains "$(on_terminal diff --fail-over page-faults=5% before.json after.json)" $'\e[31mOVER'
    lacks "$(pmcinject diff --fail-over page-faults=5% before.json after.json)" $'\e'
}

@test "a region that jq has removed is not checked, and a metric that rests on an estimate is marked" {
    sample json | jq 'del(.regions[0])' >filtered.json
    run -0 pmcinject diff --fail-over page-faults=1% filtered.json filtered.json
    matches "$output" 'per-call +~50\.5 +~50\.5 '
}
