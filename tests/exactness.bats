#!/usr/bin/env bats
# Software counts against the kernel's own, for every kind of access that a user can have.
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    program core/exact -Wl,-z,now
    program core/deny_perf
}

need_perf() {
    "${AS_USER[@]}" perf stat -e page-faults true 2>/dev/null || skip "perf is denied to this user"
}

need_unprivileged_perf() {
    become_unprivileged
    need_perf
}

agrees_with_kernel() {
    measure "$BIN/core/exact" regions
    holds 'region("work").counts["context-switches"].total > 200'
    measure "$BIN/core/exact" live_reads
}

calm_markers_make_no_system_call() {
    read -r reads switches < <(measure "$BIN/core/exact" reads_made)
    wait $!
    echo "$reads reads, $switches switches"
    ((reads < 300 + 20 * switches))
    holds '.marker_cost.read_path == "no system call"'
}

sleep_is_no_cpu_time() {
    holds 'region("sleep") | .counts["context-switches"].min >= 1 and .wall_ns.min >= 2000000
        and .counts["task-clock"].p50 < 500000'
    holds 'region("busy").counts | .["task-clock"].min >= 990000 and .["page-faults"].total == 80'
    holds 'all(.regions[]; .counts["task-clock"].total <= .wall_ns.total)'
    holds '.counts | .["context-switches"] >= 20 and .["task-clock"] >= 20000000 and .["page-faults"] >= 80'
}

@test "root: counts equal read()'s under faults, sleeps and preemption" {
    need_root
    need_perf
    agrees_with_kernel
    holds 'all(.events[]; .source == "perf" and .scope == "all")'
}

@test "unprivileged: counts equal read()'s under faults, sleeps and preemption" {
    need_unprivileged_perf
    agrees_with_kernel
}

@test "root: calm markers make no system call" {
    need_root
    need_perf
    calm_markers_make_no_system_call
}

@test "unprivileged: calm markers make no system call" {
    need_unprivileged_perf
    calm_markers_make_no_system_call
}

@test "unprivileged: context switches are no false zero" {
    become_unprivileged
    measure "$BIN/core/exact" sleeps
    sleep_is_no_cpu_time
}

@test "with perf denied, counts come from the kernel's accounting, labelled, with advice" {
    "$BIN/core/deny_perf" env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json "$BIN/core/exact" sleeps
    sleep_is_no_cpu_time
    holds 'all(.events[]; .source == "rusage") and (.advice | contains("seccomp"))'
}

@test "with no memory left to lock, markers fall back to read()" {
    need_unprivileged_perf
    program core/no_perf_mapping -shared -fPIC
    LIB="$BIN/core/no_perf_mapping $LIB" measure "$BIN/core/exact" sleeps
    sleep_is_no_cpu_time
    holds '.marker_cost.read_path == "read()"'
}

@test "faults that only rusage sees are never cached" {
    PMC_SOURCE=rusage measure "$BIN/core/exact" populate
    holds 'region("populate").counts["page-faults"].total == 50'
}

@test "every kind of fault event follows the tripwire" {
    need_perf
    PMC_EVENTS=minor-faults,major-faults measure "$BIN/core/exact" sleeps
    holds 'region("busy").counts | .["minor-faults"].total == 80 and .["major-faults"].total == 0'
    PMC_EVENTS=page-faults:u,faults,cs,cpu-clock measure "$BIN/core/exact" sleeps
    holds 'region("busy").counts | .["page-faults:u"].total == 80 and .faults.total == 80'
}

@test "the library's own system calls are charged to no region" {
    need_root
    need_perf
    unshare -m mount -t tracefs none /sys/kernel/tracing || skip "no tracefs here"
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare -m sh -c 'mount -t tracefs none /sys/kernel/tracing && exec "$@"' sh env LD_PRELOAD="$LIB" \
        PMC_OUTPUT=report.json PMC_EVENTS="$PMC_EVENTS,raw_syscalls:sys_enter" "$BIN/core/exact" system_calls
    holds 'region("outer/inner").counts["raw_syscalls:sys_enter"] | [.total, .min, .max] == [130, 1, 4]'
    holds 'region("outer").counts["raw_syscalls:sys_enter"] | [.total, .self] == [130, 0]'
}
