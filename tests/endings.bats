#!/usr/bin/env bats
# Every ending gives one report, and is the ending that the host would have had without us.
load helpers

setup() {
    common_setup
    ulimit -c 0
    export PMC_EVENTS=$SOFTWARE_EVENTS
    program guest/endings -Wl,-z,now
}

# ends STATUS ENDED REPORTED_STATUS CASE...: env resets the signals that bats ignores.
ends() {
    rm -f report.jsonl
    run "-$1" timeout -s KILL 20 env --default-signal LD_PRELOAD="$LIB" PMC_OUTPUT=report.jsonl \
        "$BIN/guest/endings" "${@:4}"
    jq -s '.[-1] + {reports: map(select(.process.ended != "running")) | length}' report.jsonl >report.json
    holds ".reports == 1 and .process.ended == \"$2\" and .process.status == $3
        and region(\"work\").counts[\"page-faults\"].total >= 100 and (.threads | length) >= 3"
}

@test "exit from any thread or stack, _exit and _Exit" {
    for way in from_thread from_many directly on_smallest_stack on_small_signal_stack; do
        ends 7 exit 7 "exit_$way"
    done
}

@test "the report comes after the host's atexit and at_quick_exit handlers" {
    for way in with_handler quickly; do
        ends 7 exit 7 "exit_$way"
        holds 'region("late").calls == 1'
    done
}

@test "after pthread_exit in main the last thread ends the process, whatever PMC_INTERVAL is" {
    for interval in "" 1ms 1000s; do
        PMC_INTERVAL=$interval ends 0 exit 0 exit_main_thread
        holds 'region("late").calls == 1'
    done
}

@test "every exec variant reports, and passes on its arguments and environment" {
    for way in execl:inherited execlp:inherited execv:inherited execvp:inherited execle:given \
        execve:given execvpe:given fexecve:given execveat:given; do
        ends 7 exec null exec_by "${way%:*}"
        [[ $output == "next ${way#*:}" ]]
    done
}

@test "a failed exec goes on counting, keeps its errno and leaves no report" {
    echo true | tee plain >script
    printf '#!/bin/sh\r\n' >from-windows
    printf '\177ELF\0' >broken
    chmod +x script from-windows broken
    for file in plain:EACCES script:ENOEXEC from-windows:ENOENT; do
        ends 0 exit 0 exec_in_vain "./${file%:*}"
        [[ $output == "${file#*:}" ]]
        holds 'region("late").calls == 1'
    done
    # This failure cannot be foreseen, so the report is taken back.
    mkdir out
    run -0 preloaded PMC_OUTPUT=out/r.json "$BIN/guest/endings" exec_in_vain ./broken
    [[ $output == ENOEXEC && $(ls -A out) == r.json ]]
    holds '.process.ended == "exit" and region("late").calls == 1 and (warned("attempt") | not)' out/r.json
}

@test "the report follows the output that exit flushes, and knows if that is fatal" {
    preloaded "$BIN/guest/endings" exec_in_vain ./missing >both 2>&1
    [[ $(head -1 both) == ENOENT ]]
    python3 -c 'import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
assert subprocess.run(sys.argv[1:], stdout=writer).returncode == -13' \
        env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json "$BIN/guest/endings" exec_in_vain ./missing
    holds '.process.ended == "signal" and .process.status == 13'
}

@test "a fatal signal is reported, and then kills" {
    for name in HUP INT QUIT TERM USR1 ALRM SEGV; do
        number=$(kill -l $name)
        ends $((128 + number)) signal "$number" die_by_kill "$number"
    done
    ends 141 signal 13 die_by_closed_pipe
    ends 143 signal 15 die_while_suspended
    for _ in {1..8}; do ends 143 signal 15 die_while_resetting 15; done
}

@test "so are a crash, a failed assertion and a stack overflow" {
    ends 139 signal 11 die_by_crash
    ends 134 signal 6 die_by_assertion
    ends 139 signal 11 die_by_overflow
}

@test "the signal that kills is the original, with its cause" {
    run strace -o trace -e trace=none -E LD_PRELOAD="$LIB" "$BIN/guest/endings" die_by_crash
    [[ $(grep -c 'SIGSEGV.*SEGV_ACCERR' trace) == 2 && $(uniq trace | wc -l) == 2 ]]
    contains "$(tail -1 trace)" "killed by SIGSEGV"
}

@test "death after the host's own handler is reported too" {
    ends 143 signal 15 die_after_handler
    [[ $output == handled ]]
    ends 143 signal 15 die_after_one_shot_handler
    [[ $output == handled ]]
    ends 134 signal 6 die_after_abort_handler
    [[ $output == $'handled\nhandled' ]]
    holds 'region("late").calls == 1'
}

@test "the host sees the dispositions, flags, masks and errno that it would without us" {
    program guest/observer
    trap '' HUP
    "$BIN/guest/observer" >expected
    measure PMC_INTERVAL=1s "$BIN/guest/observer" >seen
    diff expected seen
    holds '.process.status == 0'
}

@test "a container's first process still survives a signal that it has no handler for" {
    unshare -pf true || skip "needs a PID namespace"
    run -0 unshare -pf env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json dash -c 'kill $$; echo alive'
    [[ $output == alive ]]
    holds '.process.ended == "exit" and .process.pid == 1'
}

@test "SIGKILL leaves the last interval's report, and our thread has no row" {
    run -137 measure PMC_INTERVAL=20ms "$BIN/guest/endings" die_unannounced report.json
    holds '.process.ended == "running" and all(.threads[]; .name != "pmcinject")'
}

@test "interval reports are cumulative, in a forked child too" {
    # shellcheck disable=SC2016 # the inner shell expands it
    preloaded PMC_INTERVAL=10ms PMC_OUTPUT=r.jsonl PMC_ONLY=bash bash -c \
        '(me=$BASHPID; until ((SECONDS > 30 || $(grep -c "\"pid\": *$me," r.jsonl) >= 3)); do sleep 0.01; done; echo $me >pid); :' 2>/dev/null
    jq -s "map(select(.process.pid == $(<pid)))" r.jsonl >report.json
    holds 'length > 3 and map(.sequence) == [range(length)] and .[-1].process.ended == "exit"
        and (map(.counts["page-faults"]) | . == sort)'
}

@test "a reader never sees half a file" {
    measure PMC_INTERVAL=1ms "$BIN/guest/endings" die_unannounced release &
    python3 - <<'END'
import json, os, signal, time
signal.alarm(60)
while not os.path.exists("report.json"):
    time.sleep(0.001)
try:
    seen = set()
    while len(seen) < 30:
        seen.add(json.load(open("report.json"))["sequence"])
finally:
    open("release", "w").close()
END
    wait $! || (($? == 137))
}
