# For tests of the settings and the plan, which tests/unit/show_plan.c prints without counting.
# shellcheck shell=bash
DEVICES=sys/bus/event_source/devices

# Call from `setup_file`.
plan_prepare() {
    flock "$BUILD" make -s -C "$ROOT" BUILD="$BUILD" "$BUILD/unit/show_plan"
    program events/fake_kernel -shared -fPIC
}

# plan [NAME=VALUE...]: write the plan for the machine made up in this folder to report.json.
# In it, .names lists the events.
plan() {
    env LD_PRELOAD="$BIN/events/fake_kernel" FAKE_ROOT="$PWD" "$@" "$BUILD/unit/show_plan" \
        ${PROGRAM_EVENTS:+"$PROGRAM_EVENTS"} >raw.json
    jq 'del(.. | nulls) | .names = [.events[].name]' raw.json >report.json
}

# put FILE TEXT
put() {
    mkdir -p "$(dirname "$1")"
    printf '%b\n' "$2" >"$1"
}

# pmu NAME TYPE [FILE=TEXT...]
pmu() {
    local entry
    put "$DEVICES/$1/type" "$2"
    for entry in "${@:3}"; do put "$DEVICES/$1/${entry%%=*}" "${entry#*=}"; done
}

# x86_cpu VENDOR FAMILY MODEL
x86_cpu() {
    [[ $(uname -m) == x86_64 ]] || skip "needs x86-64"
    put proc/cpuinfo "processor\t: 0\nvendor_id\t: $1\ncpu family\t: $(($2))\nmodel\t\t: $(($3))"
}
