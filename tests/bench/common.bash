# What the benchmarks share. They work in a scratch folder that any user can read.
# shellcheck shell=bash disable=SC2034 # the variables are for the benchmarks
set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
chmod a+rwx "$WORK"
cp "$BUILD/libpmcinject.so" "$WORK"
cd "$WORK" || exit
unset "${!PMC_@}"
export PMC_EVENTS=task-clock,page-faults,context-switches LC_ALL=C
LIB=$WORK/libpmcinject.so
ROUNDS=${ROUNDS:-7}

# compile NAME [FLAG...]: tests/bench/NAME.c into ./NAME.
compile() {
    "${CC:-cc}" -O2 -D_GNU_SOURCE -pthread -I"$ROOT/preload" -I"$ROOT/preload/include" \
        "$ROOT/tests/bench/$1.c" "${@:2}" -o "$1"
}

preloaded() {
    LD_PRELOAD=$LIB PMC_OUTPUT=/dev/null "$@"
}

median() {
    sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# alternate COMMAND...: run the commands, each of which prints one number, in turn for ROUNDS
# rounds, so that a slow spell of the machine hits all alike. Their medians go into MEDIANS.
alternate() {
    local round i results=()
    for ((round = 0; round < ROUNDS; round++)); do
        for ((i = 1; i <= $#; i++)); do
            results[i]+=$(eval "${!i}")$'\n'
        done
    done
    MEDIANS=()
    for ((i = 1; i <= $#; i++)); do
        MEDIANS+=("$(printf %s "${results[i]}" | median)")
    done
}

# row LABEL OURS UNIT BASELINE_LABEL BASELINE TARGET: TARGET is "<= 1.1x" of the baseline, or
# ">= 30x" faster than it; empty for none.
row() {
    awk -v label="$1" -v ours="$2" -v unit="$3" -v beside="$4" -v baseline="$5" -v target="$6" 'BEGIN {
        split(target, part, " ")
        faster = part[1] == ">="
        ratio = faster ? baseline / ours : ours / baseline
        met = faster ? ratio >= part[2] + 0 : ratio <= part[2] + 0
        printf "%-42s %9.5g %-2s  %-26s %9.5g  %7.3fx %-6s  %s\n", label, ours, unit, beside, baseline, ratio,
            faster ? "faster" : "", target == "" ? "" : (met ? "met: " : "MISSED: ") target
    }'
}

# limit LABEL VALUE UNIT MOST
limit() {
    awk -v label="$1" -v value="$2" -v unit="$3" -v most="$4" 'BEGIN {
        printf "%-42s %9.5g %-2s  %-55s%s %s %s\n", label, value, unit, "", value < most + 0 ? "met: under" : "MISSED: under", most, unit
    }'
}

calculate() {
    awk "BEGIN { print $1 }"
}
