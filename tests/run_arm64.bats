#!/usr/bin/env bats
# The command with hardware events, on the emulated arm64 machine.
# shellcheck disable=SC2016 # the guest's shell expands the variables
load helpers
load arm64

# Nine events for seven counters. Raw code 8 is instructions, and 0x11 is cycles.
MANY=instructions:u,cycles:u,r8:u,r08:u,r008:u,r0008:u,r11:u,r011:u,armv8_pmuv3/event=8,name=named/u

setup_file() {
    arm64_prepare || return 0
    cp "$BUILD/arm64/pmcinject" "$ARM64_PAYLOAD"
    arm64_program peers/faults -static
    arm64_program peers/papi_double
    cat >"$ARM64_PAYLOAD/own.ini" <<<$'[metrics]\nacross = named / instructions:u'
    arm64_case exact "PMC_CONFIG=/payload/own.ini pmcinject run --exact -r 2 -e task-clock,$MANY,nonsense \
        -o report.json -m papi /payload/peers/papi_double"
    arm64_case outside "pmcinject run -e $MANY -o report.json /payload/peers/faults 1 200"
    arm64_case outside_exact "pmcinject run --exact -e $MANY -o report.json /payload/peers/faults 9"
    arm64_case doctor 'for value in 0 1; do
        sysctl -qw kernel.perf_user_access=$value; pmcinject doctor >doctor$value; done
        pmcinject list'
    arm64_boot
}

@test "--exact counts each group in runs of its own, and keeps all metrics and what was dropped" {
    arm64_result exact
    holds '.merged.runs == 4 and (.events | length) == 10 and all(.events[]; .running == 1)'
    holds '.counts.named > 0 and (.metrics.across - 1 | fabs) < 0.2'
    holds '[.dropped[].name] == ["nonsense"] and warned("one of every 2 runs")'
}

@test "PAPI's calls are taken over on arm64, and an empty region holds next to nothing" {
    arm64_result exact
    holds 'region("empty") | .calls == 100 and .counts["instructions:u"].p50 <= 40'
}

@test "from outside, multiplexed counts are scaled, and --exact ones are equal" {
    arm64_result outside
    holds 'event("named").running < 0.9 and (.counts.named / .counts["instructions:u"] - 1 | fabs) < 0.1'
    arm64_result outside_exact
    holds '.counts.named == .counts["instructions:u"] and all(.events[]; .running == 1)'
}

@test "doctor and list see the hardware, and doctor's remedy changes the read path" {
    arm64_result doctor
    [[ $output =~ $'\n'\ +instructions\  && $output == *PAPI_TOT_INS* ]]
    [[ $(<doctor0) == *"sysctl kernel.perf_user_access=1"* && $(<doctor0) =~ read\ path\ +read\(\) ]]
    [[ $(<doctor1) =~ hardware\ events\ +yes && $(<doctor1) =~ read\ path\ +user-space ]]
}
