#!/usr/bin/env bats
# The calls of pmcinject.h beyond begin and end. The program checks what they return.
load helpers

setup() {
    common_setup
    program core/api -Wl,-z,now
    API=$BIN/core/api
}

@test "without the library every call does nothing and returns 0" {
    "$API" absent
}

@test "so it does in a program that PMC_ONLY leaves out" {
    measure PMC_ONLY=another "$API" absent
    [[ ! -e report.json ]]
}

@test "a program can name its events, and ask what was counted and dropped" {
    measure "$API" events
    holds '[.events[].name] == ["page-faults", "task-clock"] and .dropped[0].name == "no-such-event"'
}

@test "a setting beats the program's events" {
    measure PMC_EVENTS=minor-faults "$API" reset
    holds '[.events[].name] == ["minor-faults"]'
}

@test "live reads need no set-up and respect the capacity" {
    measure "$API" live
    PMC_SOURCE=rusage measure "$API" live
}

@test "a region's result so far" {
    printf '[metrics]\nper_call = page-faults / calls\n' >metrics.ini
    measure PMC_CONFIG=metrics.ini "$API" results
    holds 'region("parent").counts["page-faults"].self == 0'
}

@test "a reset forgets a region and those inside it" {
    measure "$API" reset
    holds '[.regions[] | [.path[-1], .calls, (.counts["page-faults"] | .total, .max)]]
        == [["kept", 2, 2, 1], ["outer", 1, 3, 3], ["inner", 1, 3, 3]]'
}

@test "a pause is in no region and no total" {
    measure "$API" paused
    holds '.regions | length == 1 and .[0].counts["page-faults"].total == 5 and .[0].wall_ns.total < 150000000'
    holds '.counts["page-faults"] < 1000 and .warnings == []'
}

@test "a region begun in a pause hides nothing after it" {
    measure "$API" pause_across_markers
    holds '[.regions[] | [.path, .calls, .counts["page-faults"].total]]
        == [[["outer"], 1, 50], [["outer", "f"], 10, 50], [["after"], 1, 1]] and .warnings == []'
}

@test "a child that is forked in a pause is paused" {
    measure "$API" pause_across_fork
    holds '.warnings == [] and .counts["page-faults"] < 1000 and (.regions | length) == 1
        and (.regions[0].counts["page-faults"].total | 300 <= . and . < 400)' report.*.json
}

@test "a reset restarts a region that is open" {
    measure "$API" reset_while_open
    holds 'region("open").counts["page-faults"] | [.total, .self] == [10, 10]'
}

@test "a report now shows open regions so far, and costs them nothing" {
    measure PMC_OUTPUT=report.jsonl "$API" report_now
    jq -s '[.[] | [.process.ended, .warnings, (.regions[] | .calls, .counts["page-faults"].total)]]' report.jsonl >both.json
    holds '. == [["running", [], 1, 5, 1, 5], ["exit", [], 1, 10, 2, 10]]' both.json
}
