#!/usr/bin/env bats
# Every thread's row, however it starts and ends.
# shellcheck disable=SC2016 # the dollars are jq's
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    program core/threads -Wl,-z,now
}

rows_add_up() {
    holds '. as $report | all(.counts | keys[]; . as $event | ([$report.threads[].counts[$event]] | add) == $report.counts[$event])'
}

every_ending_has_a_row() {
    measure "$BIN/core/threads" endings
    holds '[.threads[] | [.name, (.counts["page-faults"] / 1000 | floor)]] | sort == [["a) live\n\"one\"", 3],
        ["c11", 4], ["cancelled", 3], ["exits", 2], ["returns", 1], ["threads", 0]]'
    holds 'all(.threads[]; .counts["task-clock"] > 0) and ([.threads[].tid] | unique | length) == 6'
    holds '.threads[] | select(.name | startswith("a) live")) | .counts["context-switches"] >= 1'
    holds 'region("work") | .calls == 5 and (.counts["page-faults"] | .total - 13000 | 0 <= . and . <= 5)'
    rows_add_up
}

@test "threads that return, exit, are cancelled or live on have rows with their final names" {
    every_ending_has_a_row
}

@test "so they have for an unprivileged user" {
    become_unprivileged
    every_ending_has_a_row
}

@test "so they have from the kernel's accounting" {
    PMC_SOURCE=rusage every_ending_has_a_row
}

@test "reports are consistent while other threads run markers" {
    measure PMC_OUTPUT=report.jsonl "$BIN/core/threads" reports_under_markers
    jq -s '[.[].threads[].regions | select(. != [])]' report.jsonl >rows.json
    holds 'length == 93 and all(.[]; . as [$outer, $calm, $fault]
        | ($calm.calls - 100 * $outer.calls | -100 <= . and . <= 0)
        and ($fault.calls - $fault.counts["page-faults"].total | 0 <= . and . <= 1)
        and all(.[].wall_ns; ([.histogram[][1]] | add) == .samples))' rows.json
}

@test "a key destructor's work and markers belong to its thread" {
    measure "$BIN/core/threads" destructor
    holds '.threads[] | select(.name == "destructor") | .regions[0].calls == 1 and .counts["page-faults"] >= 50'
}

@test "thousands of short threads fold by name, and the totals stay complete" {
    measure "$BIN/core/threads" churn
    holds 'region("work") | .calls == 6000 and .counts["page-faults"].min == 2'
    holds '(.threads | length) == 1 + 4096 + 257 + 1'
    holds '.threads[] | select(.tid == null and .name == "short-0") | .regions[0].calls == 952'
    holds 'any(.threads[]; .name == "busy" and .tid != null) and any(.threads[]; .name == "(other threads)")'
    rows_add_up
}

@test "threads that bypass the hook get a row, or their time is said to be unaccounted for" {
    measure "$BIN/core/threads" unseen
    holds '.threads[] | select(.name == "marks") | .regions[0].counts["page-faults"].total >= 3000'
    holds '.threads[] | select(.name == "stays") | .counts["page-faults"] >= 500
        and .counts["task-clock"] >= 30000000 and (.note | contains("rusage"))'
    holds '.process.unaccounted_cpu_ns >= 55000000 and warned("unaccounted")'
    rows_add_up
}

@test "counters that the program stops with prctl give no false zero" {
    measure "$BIN/core/threads" stopped_by_prctl
    holds '.counts["page-faults"] >= 500 and .counts["task-clock"] >= 5000000'
    holds 'region("work").counts["page-faults"].total  == 500'
    measure "$BIN/core/threads" stopped_by_system_call
    holds '.counts["page-faults"] >= 500 and .counts["task-clock"] >= 30000000'
    holds 'region("work").counts["page-faults"].total | . == null or . >= 500'
}

@test "one thread's task-clock is never above the wall time" {
    for _ in {1..10}; do
        measure true
        holds '.counts["task-clock"] > 0 and .counts["task-clock"] <= .process.wall_ns'
    done
}

@test "a thread whose first marker comes before its start routine is counted once" {
    measure "$BIN/core/threads" signalled_at_birth
    holds '(.threads | length) == 2 and region("handler").calls == 1 and .counts["page-faults"] < 1500'
}

@test "what cannot be read of another thread is null, in its open region too" {
    need_root
    preloaded PMC_SOURCE=rusage PMC_FORMAT=json "$BIN/core/threads" without_proc 2>report.json
    holds '.threads[1] | .counts["page-faults"] == null and .regions[0].counts["page-faults"].total == null'
    holds '.threads[1].regions[0].counts["task-clock"].total > 0 and warned("no count of page-faults")'
}
