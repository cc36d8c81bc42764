#!/usr/bin/env bats
# This machine's own PMU, against perf stat. Real counters are not exact: an interrupt may add an
# instruction, and a hypervisor more. So these compare least values and allow a margin.
# shellcheck disable=SC2016 # jq expands the conditions
load helpers

N=100000000

setup() {
    common_setup
    program hardware/loop
    perf_stat instructions:u true >/dev/null || skip "this machine has no PMU that perf can use"
}

# perf_stat EVENT COMMAND...: print its count, summed over the types of core; fail if there is none.
# A hybrid CPU has a line for each type, which perf would scale as if they took turns.
perf_stat() {
    LC_ALL=C perf stat --no-scale -x, -o perf.csv -e "$1" -- "${@:2}" >/dev/null 2>&1 &&
        awk -F, '$1 ~ /^[0-9]+$/ { sum += $1 } END { if (!sum) exit 1; printf "%.0f\n", sum }' perf.csv
}

@test "totals of four threads agree with perf stat within 1%" {
    local event expected
    for event in instructions:u branches:u; do
        # Some hypervisors offer instructions alone.
        expected=$(perf_stat $event "$BIN/hardware/loop" threads 1 $N) || [[ $event == branches:u ]]
        [[ $expected ]] || continue
        measure PMC_EVENTS=$event "$BIN/hardware/loop" threads 1 $N
        holds ".counts[\"$event\"] / $expected - 1 | fabs < 0.01"
    done
}

# loops_are_counted PMC_READ
loops_are_counted() {
    measure PMC_READ="$1" PMC_EVENTS=instructions:u "$BIN/hardware/loop" sizes 200 0 1000 1000000
    echo "# $1: $(jq -c .marker_cost report.json)" >&3
    holds '.regions | length == 3 and all((2 * (.path[0] | tonumber)) as $loop |
        .counts["instructions:u"].min - $loop | fabs <= 50 + $loop / 10000)'
}

@test "a loop of 2n instructions reads 2n by every path" {
    loops_are_counted auto
    loops_are_counted user
    loops_are_counted syscall
}

@test "it does so for an unprivileged user" {
    become_unprivileged
    "${AS_USER[@]}" perf stat -e instructions:u true 2>/dev/null || skip "perf needs privileges here"
    loops_are_counted auto
}

@test "the markers of a thousand children are taken out of their parent" {
    measure PMC_EVENTS=instructions:u "$BIN/hardware/loop" nest 1000 50
    # Left in, they would be several hundred for each child.
    holds 'def of($path): region($path).counts["instructions:u"].total;
        of("outer") - of("plain") | fabs < 30 * 1000'
}

@test "more events than counters are estimated within 10%" {
    # The generic events that most CPUs have, each under two names: more than any PMU holds at once.
    local names=(instructions branches cycles branch-misses cache-references cache-misses
        cpu-cycles branch-instructions L1-dcache-loads L1-dcache-load-misses dTLB-load-misses
        iTLB-load-misses) events
    events=$(printf '%s:u,' "${names[@]}")
    measure PMC_EVENTS="${events%,}" "$BIN/hardware/loop" sizes 1 $((10 * N))
    jq -e 'any(.events[]; .running < 1)' report.json >/dev/null ||
        skip "all of them that this machine has fit on its counters"
    holds 'all(.events[]; .running > 0)'
    holds '[.counts["instructions:u"], .regions[0].counts["instructions:u"].total] |
        all(. / (20 * '$N') - 1 | fabs < 0.1)'
}
