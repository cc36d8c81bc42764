#!/usr/bin/env bats
# Event names against the real Arm driver, and Arm's definitions against libpfm4's Arm tables.
load helpers
load arm64

setup_file() {
    arm64_prepare || return 0
    flock "$BUILD" make -s -C "$ROOT" BUILD="$BUILD/arm64" "$BUILD/arm64/unit/definitions" \
        CC="aarch64-linux-gnu-gcc --sysroot=$("$ROOT/scripts/arm64-pmu-vm" sysroot)"
    cp "$BUILD/arm64/unit/definitions" "$ARM64_PAYLOAD"
    arm64_case definitions 'LIBPFM_ENCODE_INACTIVE=1 definitions'
    arm64_case names 'measure LIBPFM_ENCODE_INACTIVE=1 \
        PMC_EVENTS=PAPI_TOT_INS,inst_retired,cpu/event=8/,PAPI_TOT_CYC,cache,PAPI_L1_DCM definitions'
    arm64_boot
}

@test "Arm's definitions match libpfm4's names and encodings" {
    arm64_result definitions
}

@test "presets and sysfs names count on Arm, and what the core lacks is not shown as 0" {
    arm64_result names
    holds 'all(.counts.inst_retired, .counts["cpu/event=8/"]; . > 1e5)
        and (.counts.PAPI_TOT_INS / .counts.inst_retired - 1 | fabs) < 0.01 and .metrics.ipc > 0
        and [.dropped[].name] == ["cache", "PAPI_L1_DCM"] and (.dropped[0].reason | contains("(arm-"))'
}
