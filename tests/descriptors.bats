#!/usr/bin/env bats
# Our descriptors and the host's never meet.
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    (($(ulimit -Hn) >= 2048)) || skip "needs a hard limit of 2,048 open files"
    program guest/descriptors -Wl,-z,now
    echo "the host's own" >own
}

# limited SOFT:HARD CASE...
limited() {
    prlimit --nofile="$1" env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json "$BIN/guest/descriptors" "${@:2}"
}

need_perf() {
    jq -e 'any(.events[]; .source == "perf")' report.json >/dev/null || skip "perf is denied here"
}

counts_are_kept() {
    holds '.warnings == [] and all(region("before", "after").counts["page-faults"].total; . >= 100)
        and region("after").counts["page-faults"].total >= 100 and .counts["page-faults"] >= 200'
}

@test "a host that closes everything through libc keeps its counts" {
    for way in close_in_loop close_as_listed close_from close_as_range; do
        limited 1024:2048 act_by $way
        counts_are_kept
    done
}

@test "and its report on standard error" {
    run -0 preloaded python3 -c 'import os; os.closerange(0, 5000)'
    contains "$output" task-clock
}

@test "ours move aside when the host asks for their numbers" {
    limited 2048 act_by take_every_number
    counts_are_kept
}

@test "a shell can redirect onto our numbers, and finds them closed before" {
    # shellcheck disable=SC2016 # the inner shell expands it
    script='for n in {768..772}; do { : >&$n; } 2>/dev/null && exit 1; done
        for n in {768..772}; do eval "exec $n>>file"; echo $n >&$n; done'
    prlimit --nofile=1024 env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json bash -c "$script"
    [[ $(xargs <file) == "768 769 770 771 772" ]]
    holds '.warnings == [] and .counts["page-faults"] > 0'
}

@test "closed by raw system calls, the loss is flagged" {
    for way in close_by_system_call reuse_after_system_call; do
        limited 2048 act_by $way
        need_perf
        holds 'warned("closed") and (region("after").counts["page-faults"].total | . == null or . >= 100)'
    done
}

@test "a number that has become the host's is never read, written or closed" {
    limited 2048 act_by take_after_system_call
    preloaded prlimit --nofile=2048 "$BIN/guest/descriptors" act_by take_after_system_call 2>text
    [[ $(<own) == "the host's own" ]]
    contains "$(<text)" taken
}

@test "a host that has filled its table still gets its report" {
    limited 256 act_by fill_table
    holds 'region("after").calls == 1'
}

@test "256 threads all get counters under a soft limit of 1,024" {
    PMC_EVENTS=$SOFTWARE_EVENTS,alignment-faults run -0 limited 1024:2048 crowd_then_open
    ((output >= 768))
    need_perf
    holds '.warnings == [] and region("thread").calls == 256
        and all(.threads[]; .counts["alignment-faults"] != null)'
}

@test "with no room, threads fall back and are flagged, and the host keeps three quarters" {
    run -0 limited 256 crowd_then_open
    ((output >= 192))
    need_perf
    holds '.warnings != [] and region("thread").counts["page-faults"].total >= 2560'
}

@test "programs that the host starts get its own limit and none of our descriptors" {
    run -0 limited 512:2048 crowd_then_start_programs
    [[ $(xargs <<<"$output") == "512 ???* 512 ???* 512 ???* 512 ???* 512 ???*" ]]
}

@test "the host sees its own limit, and threads started during system() get counters" {
    PMC_EVENTS=$SOFTWARE_EVENTS,alignment-faults run -0 limited 512:2048 crowd_during_system
    [[ $output == "512 512 512 512" ]]
    need_perf
    holds '.warnings == [] and region("thread").calls == 256'
}
