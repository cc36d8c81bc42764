#!/usr/bin/env bats
# What depends on the architecture in the endings: our own stack, abort's frame, the arguments.
# shellcheck disable=SC2016 # the guest's shell expands them
load helpers
load arm64

setup_file() {
    arm64_prepare || return 0
    arm64_program guest/endings
    arm64_program guest/observer
    for way in exit_on_smallest_stack die_after_abort_handler die_by_overflow exit_main_thread; do
        arm64_case $way "measure PMC_INTERVAL=100s \$BIN/guest/endings $way"
    done
    arm64_case observer '$BIN/guest/observer >expected; measure $BIN/guest/observer >seen'
    arm64_boot
}

@test "arm64: exits" {
    arm64_result exit_on_smallest_stack 7
    holds '.process | .status == 7 and .command == ["/payload/guest/endings", "exit_on_smallest_stack"]'
    arm64_result exit_main_thread
    holds '.process.ended == "exit" and region("late").calls == 1'
}

@test "arm64: death by a signal" {
    arm64_result die_after_abort_handler 134
    holds '.process.ended == "signal" and .process.status == 6 and region("late").calls == 1'
    arm64_result die_by_overflow 139
    holds '.process.ended == "signal" and .process.status == 11'
}

@test "arm64: the host sees its own dispositions" {
    arm64_result observer
    diff expected seen
}
