#!/usr/bin/env bash
# Merging 10,000 ranks' reports, beside merely parsing them with jq.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
compile host
ROUNDS=3
PMCINJECT=$BUILD/pmcinject

# ranks COUNT FOLDER: copies of rank.json, each with a rank and a pid of its own.
ranks() {
    mkdir "$2"
    awk -v count="$1" -v folder="$2" 'BEGIN { RS = "\001" } {
        at = index($0, "\"pid\":"); rest = index($0, "\"command\":")
        for (rank = 0; rank < count; rank++) {
            file = folder "/" rank ".json"
            printf "%s\"pid\":%d,\"ppid\":1,\"host\":\"node%d\",\"rank\":%d,%s", substr($0, 1, at - 1),
                1000 + rank % 64, rank / 64, rank, substr($0, rest) > file
            close(file)
        }
    }' rank.json
}

seconds() {
    calculate "$(./host spawn 1 "$@") / 1e9"
}

PMC_OUTPUT=rank.json LD_PRELOAD=$LIB ./host regions 20 >/dev/null
ranks 10000 all
ranks 1000 tenth
echo "each report: 20 regions, $(($(wc -c <rank.json) / 1000)) kB"

alternate "seconds $PMCINJECT report -o all.json all" "seconds $PMCINJECT report -o tenth.json tenth" \
    "seconds $(command -v jq) empty tenth/*"
jq -e '.merged.ranks[0].wall_ns.samples == 10000 and .regions[0].calls == 200000' all.json >/dev/null
limit "merge of 10,000 ranks" "${MEDIANS[0]}" s 5
row "a rank of 10,000" "$(calculate "${MEDIANS[0]} * 100")" us "a rank of 1,000" "$(calculate "${MEDIANS[1]} * 1000")" "<= 1.5x"
row "merge of 1,000 ranks" "${MEDIANS[1]}" s "parsing them with jq" "${MEDIANS[2]}" ">= 1x"
limit "its memory, for $(du -sm all | cut -f1) MB of reports" \
    "$(calculate "$(./host peak_kb 1 "$PMCINJECT" report -o all.json all) / 1024")" MB 32

PMC_OUTPUT=large.json LD_PRELOAD=$LIB ./host regions 10000 >/dev/null
alternate "seconds $PMCINJECT report -o large.html large.json" "seconds $(command -v jq) empty large.json"
limit "10,000 regions from JSON to HTML" "$(calculate "${MEDIANS[0]} * 1000")" ms 100
row "the same" "${MEDIANS[0]}" s "parsing it with jq" "${MEDIANS[1]}" ">= 1x"
