#!/usr/bin/env bash
# What a marker costs with the three software events, beside asking the kernel and the bare clock.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
compile markers

pairs() {
    alternate "preloaded $1 simple" "preloaded $1 live_read" "$1 kernel_read" "$1 timestamps"
    SIMPLE=${MEDIANS[0]}
    row "empty pair" "$SIMPLE" ns "two group read()s" "$(calculate "2 * ${MEDIANS[2]}")" ">= 30x"
    row "empty pair" "$SIMPLE" ns "two timestamp reads" "${MEDIANS[3]}" "<= 1.6x"
    row "pmc_read" "${MEDIANS[1]}" ns "one group read()" "${MEDIANS[2]}" ">= 30x"
}

# work LABEL PROGRAM WORK CALM_PAIRS PART TARGET
work() {
    alternate "preloaded $2 work ours $3 $4 $5" "$2 work read $3 $4 $5"
    row "$1" "${MEDIANS[0]}" ns "with markers that read()" "${MEDIANS[1]}" "$6"
}

disturbed_pairs() {
    work "pair around 1 fault, markers alone" "$1" 1 0 markers "<= 1.1x"
    work "pair around a sleep, markers alone" "$1" sleep 0 markers "<= 1.1x"
    work "pair around a sleep, with the sleep" "$1" sleep 0 whole "<= 1.1x"
    for faults in 10 50 500; do
        work "pair around $faults faults, markers alone" "$1" "$faults" 0 markers "<= 1.25x"
    done
    for faults in 1 500; do
        work "pair and its faults, $faults" "$1" "$faults" 0 whole "<= 1.25x"
    done
    for calm in 2 20; do
        work "$calm calm pairs, 500 faults, markers alone" "$1" 500 "$calm" markers "<= 3x"
    done
    work "20 calm pairs, 20,000 faults, with them" "$1" 20000 20 whole "<= 3x"
}

echo "as $(id -un):"
pairs ./markers
for case in "long_name:a name of 44 bytes" "names_in_turn:1,000 names in turn" "names_at_random:1,000 names at random" \
    "built_names:names built in one buffer" "deep:depth 50" "all_cores:all cores marking"; do
    alternate "preloaded ./markers ${case%%:*}" "preloaded ./markers simple"
    row "pair, ${case#*:}" "${MEDIANS[0]}" ns "the simple pair" "${MEDIANS[1]}" "<= 2x"
done
alternate "./markers simple"
limit "a marker without the library" "$(calculate "${MEDIANS[0]} / 2")" ns 1
disturbed_pairs ./markers

if ((EUID == 0 && $(</proc/sys/kernel/perf_event_paranoid) <= 2)); then
    echo "unprivileged:"
    pairs "setpriv --reuid=65534 ./markers"
    disturbed_pairs "setpriv --reuid=65534 ./markers"
fi
