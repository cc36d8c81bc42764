# Tests on the emulated arm64 machine. A boot takes seconds, so a file queues all its cases in
# setup_file and boots once; each test then looks at what one case left behind:
#
#   load helpers
#   load arm64
#   setup_file() {
#       arm64_prepare || return 0
#       arm64_program hardware/loop
#       arm64_case empty 'measure PMC_EVENTS=instructions:u $BIN/hardware/loop 0'
#       arm64_boot
#   }
#   @test "an empty region" {
#       arm64_result empty
#       holds '...'
#   }
# shellcheck shell=bash

# Becomes /payload, the working set of the guest: $BIN and the front of PATH there.
ARM64_PAYLOAD=$BATS_FILE_TMPDIR/payload
ARM64_RESULTS=$BATS_FILE_TMPDIR/results

# Debian's archive has every architecture; other distributions' apt sources do not.
arm64_available() {
    command -v apt-get >/dev/null && grep -qx ID=debian /etc/os-release
}

# Build the library for the guest. False only where there can be no such machine.
arm64_prepare() {
    arm64_available || return 1
    mkdir -p "$ARM64_PAYLOAD/cases" "$ARM64_RESULTS"
    flock "$BUILD" make -s -C "$ROOT" BUILD="$BUILD" arm64 || exit
    cp "$BUILD/arm64/libpmcinject.so" "$ARM64_PAYLOAD" || exit
}

# arm64_program NAME [FLAG...]: like `program`, for the guest, where it is /payload/NAME.
arm64_program() {
    BIN=$ARM64_PAYLOAD CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
        program "$@" --sysroot="$("$ROOT/scripts/arm64-pmu-vm" sysroot)"
}

# arm64_case NAME SCRIPT [USER]: queue a script for busybox's `sh -e`, to run in an empty folder as
# root or as `nobody`. It has $BIN, $LIB, `preloaded` and `measure`, as tests on the host do.
arm64_case() {
    cat >"$ARM64_PAYLOAD/cases/$1" <<CASE
export BIN=/payload LIB=/payload/libpmcinject.so PATH=/payload:\$PATH
preloaded() { env LD_PRELOAD=\$LIB "\$@"; }
measure() { preloaded PMC_OUTPUT=report.json "\$@"; }
$2
CASE
    echo "mkdir -m 777 /out/$1 && cd /out/$1
        su ${3:-root} -c 'sh -e /payload/cases/$1' >stdout 2>stderr
        echo \$? >status" >>"$ARM64_PAYLOAD/queue"
}

# Run the queued cases, in order.
arm64_boot() {
    (cd "$ARM64_RESULTS" && "$ROOT/scripts/arm64-pmu-vm" run "$ARM64_PAYLOAD" 'sh /payload/queue')
    rm "$ARM64_PAYLOAD/queue"
}

# arm64_result NAME [STATUS]: enter the case's folder, set $output and $stderr as `run` does, and
# fail unless the case ended with STATUS, by default 0.
# shellcheck disable=SC2034 # the variables are for the test files
arm64_result() {
    arm64_available || skip "the emulated arm64 machine needs Debian's apt"
    cd "$ARM64_RESULTS/$1" || return
    output=$(<stdout) stderr=$(<stderr)
    [[ $(<status) == "${2:-0}" ]] && return
    printf 'case %s ended with %s\n%s\n%s\n' "$1" "$(<status)" "$output" "$stderr"
    return 1
}
