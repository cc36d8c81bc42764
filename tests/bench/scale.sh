#!/usr/bin/env bash
# Time and memory with very many threads and regions, and at ten times as many.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
compile host

added_mb() {
    calculate "($(./host peak_kb 1 LD_PRELOAD="$LIB" PMC_OUTPUT=report.json ./host "$@") - $(./host peak_kb 1 ./host "$@")) / 1024"
}

# complete JQ_CONDITION: stop unless the last report has it.
complete() {
    jq -e "$1" report.json >/dev/null || { echo "the report is incomplete: $1" >&2 && exit 1; }
}

limit "100,000 short threads, memory added" "$(added_mb threads 100000)" MB 20
complete '([.threads[].thread_count // 1] | add) == 100001'
limit "the same with a region each" "$(added_mb marking_threads 100000)" MB 20
complete '.regions[0].calls == 100000'
ROUNDS=1 alternate "preloaded ./host threads 1000000" "preloaded ./host threads 100000"
row "a thread of 1,000,000" "${MEDIANS[0]}" ns "a thread of 100,000" "${MEDIANS[1]}" "<= 1.5x"

limit "2,000 live threads, memory added" "$(added_mb live_threads 2000)" MB 128
complete '.regions[0].calls == 2000 and (.threads | length == 2001 and all(.[]; .counts["task-clock"] > 0))'
ROUNDS=3 alternate "preloaded ./host live_threads 20000" "preloaded ./host live_threads 2000"
row "a live thread of 20,000" "${MEDIANS[0]}" ns "a live thread of 2,000" "${MEDIANS[1]}" "<= 1.5x"

limit "10,000 regions, memory added" "$(added_mb regions 10000)" MB 64
complete '.regions | length == 10000 and all(.[]; .calls == 20)'
for format in text json jsonl csv; do
    alternate "rm -f report.*; LD_PRELOAD=$LIB PMC_FORMAT=$format PMC_OUTPUT=report.out ./host regions 10000"
    limit "report of 10,000 regions, $format" "$(calculate "${MEDIANS[0]} / 1e6")" ms 100
done
ROUNDS=3 alternate "PMC_FORMAT=json preloaded ./host regions 100000" "PMC_FORMAT=json preloaded ./host regions 10000"
row "a reported region of 100,000" "$(calculate "${MEDIANS[0]} / 1e5")" ns "one of 10,000" "$(calculate "${MEDIANS[1]} / 1e4")" "<= 1.5x"
