#!/usr/bin/env bats
# Programs that know nothing about us, beside `perf stat` in the very same run.
# shellcheck disable=SC2016 # the dollars are jq's
load helpers

setup() {
    common_setup
    perf stat -e page-faults -o /dev/null true || skip "perf stat does not work here"
    export PMC_EVENTS=$SOFTWARE_EVENTS
}

# perf also sees `env`, the loader and the exit, which come before and after us.
agrees_with_perf_stat() {
    perf stat -x, -o perf.csv -e task-clock,page-faults env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json "$@" >output
    "$@" | cmp - output
    local clock_ns faults
    clock_ns=$(awk -F, '$3 ~ /^task-clock/ { printf "%.0f", $2 == "msec" ? $1 * 1e6 : $1 }' perf.csv)
    faults=$(awk -F, '$3 ~ /^page-faults/ { print $1 }' perf.csv)
    echo "perf stat: $clock_ns ns, $faults faults"
    holds '.counts["page-faults"] | . <= '"$faults"' and . >= '"$faults"' - 400'
    holds '.counts["task-clock"] | . <= 1.01 * '"$clock_ns"' and . >= 0.9 * '"$clock_ns"' - 20000000'
}

@test "xz -T2" {
    seq 1500000 >numbers
    agrees_with_perf_stat xz -T2 -1 -c numbers
    holds '[.threads[] | select(.counts["task-clock"] > 20000000)] | length >= 2'
}

@test "Python threads" {
    agrees_with_perf_stat /usr/bin/python3 -c '
import hashlib, threading
threads = [threading.Thread(target=lambda: hashlib.sha1(b"x" * 50000000)) for _ in range(3)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print("done")'
    holds '.process.pid as $pid | [.threads[] | select(.counts["task-clock"] > 10000000 and .tid != $pid)] | length == 3'
}

@test "an OpenMP program" {
    program core/openmp -fopenmp
    agrees_with_perf_stat "$BIN/core/openmp"
    holds '.threads | length == 4 and all(.[]; .counts["page-faults"] > 0)'
}

@test "make demo's script shows a report" {
    run -0 "$ROOT/scripts/demo" "$LIB"
    contains "$output" task-clock
}
