#!/usr/bin/env bats
# Stress, sanitizers and failing system calls. STRESS_SEEDS=1000 runs more of the first.
load helpers

setup() {
    common_setup
    ulimit -c 0
    export PMC_EVENTS=$SOFTWARE_EVENTS
}

# stress SEEDS COMMAND...: each process must end as it meant to, and report that once.
stress() {
    for seed in $(seq "$1"); do
        echo "seed $seed"
        rm -f report.jsonl
        timeout -s KILL 60 env --default-signal PMC_OUTPUT=report.jsonl "${@:2}" "$seed" \
            >expected 2>errors && ended=0 || ended=$?
        diff /dev/null errors
        read -r _ kind wanted < <(tail -1 expected)
        [[ $kind == exit ]] || ((wanted += 128))
        ((ended == wanted))
        jq -r '.process | select(.ended != "running") | "\(.pid) \(.ended) \(.status)"' report.jsonl |
            sort | diff <(sort expected) -
    done
}

# sanitized KINDS: builds the library and the stress program with these sanitizers.
sanitized() {
    local flags="-Og -g1 -fsanitize=$1 -fno-sanitize-recover=all" folder=$BUILD/sanitize-${1%%,*}
    make -s -j"$(nproc)" -C "$ROOT" CC=gcc BUILD="$folder" CFLAGS="$flags" library
    # shellcheck disable=SC2086
    gcc $flags -D_GNU_SOURCE -I"$ROOT/preload/include" "$ROOT/tests/programs/guest/stress.c" -o stress
    SANITIZED=$folder/libpmcinject.so
}

@test "threads, forks, signals and endings at random" {
    program guest/stress
    stress "${STRESS_SEEDS:-20}" LD_PRELOAD="$LIB" "$BIN/guest/stress"
    stress 10 LD_PRELOAD="$LIB" PMC_INTERVAL=1ms "$BIN/guest/stress"
    stress 5 LD_PRELOAD="$LIB" PMC_SOURCE=rusage "$BIN/guest/stress"
}

@test "the same under AddressSanitizer and UndefinedBehaviorSanitizer" {
    sanitized address,undefined
    stress 5 ASAN_OPTIONS=detect_leaks=0 setarch -R env LD_PRELOAD="$SANITIZED" ./stress
}

@test "the same under ThreadSanitizer" {
    sanitized thread
    options="atexit_sleep_ms=0 report_thread_leaks=0"
    # It would call our sigaltstack hook before it is ready for instrumented code.
    stress 4 TSAN_OPTIONS="$options use_sigaltstack=0" setarch -R env LD_PRELOAD="$SANITIZED" ./stress
    # Nor may the ordinary library make it accuse a host.
    stress 6 TSAN_OPTIONS="$options" setarch -R env LD_PRELOAD="$LIB" ./stress
}

# fail_each_call ERRNO [NAME=VALUE...]
fail_each_call() {
    local at
    for ((at = 1; ; at++)); do
        : >failed
        env LD_PRELOAD="$LIB $BIN/guest/failing_calls" FAIL_AT=$at FAIL_WITH="$1" "${@:2}" \
            "$BIN/guest/runtimes" ordinary >seen 2>>errors || echo "status $?" >>seen
        [[ -s failed ]] || break
        [[ $(<seen) == "done" ]] || { echo "call $at, number $(<failed): $(<seen)" && return 1; }
    done
    ((at > 50))
}

@test "the host is unharmed, and no count is false, whichever of our system calls fails" {
    program guest/runtimes -linih -lpfm
    program guest/failing_calls -shared -fPIC
    fail_each_call 12 PMC_OUTPUT=r.%p.json
    fail_each_call 1 PMC_OUTPUT=r.jsonl FAIL_ON=1
    cat r.*.json r.jsonl | jq -s . >report.json
    holds 'length > 200 and all(.counts["page-faults"] != 0 or .warnings != [])
        and all(.[].regions[].counts["page-faults"].total; . == null or (. >= 10 and . < 1000))'
}

@test "a crash inside the library kills the process and never hangs it" {
    program guest/failing_calls -shared -fPIC
    for ((at = 1; ; at++)); do
        timeout -s KILL 20 env LD_PRELOAD="$LIB $BIN/guest/failing_calls" FAIL_AT=$at FAIL_WITH=0 \
            true 2>/dev/null && break
        (($? == 139))
    done
    ((at > 30))
}

@test "the library exports its API and its hooks, and nothing else" {
    nm -Dg --defined-only "$LIB" | awk '$3 !~ /^pmcinject_/ { print $3 }' | LC_ALL=C sort |
        diff "$ROOT/tests/exported_hooks.txt" -
}
