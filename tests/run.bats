#!/usr/bin/env bats
# pmcinject run.
# shellcheck disable=SC2016,SC2154 # inner shells expand the variables; bats sets $stderr
load helpers

setup() {
    common_setup
    cp -n "$BUILD/pmcinject" "$BIN"
    program peers/faults
    PATH=$BIN:$BIN/peers:$PATH
    export TMPDIR=$BATS_TEST_TMPDIR/tmp
    mkdir -m 777 "$TMPDIR"
}

teardown() {
    [[ -z $(ls -A "$TMPDIR" 2>/dev/null) ]]
}

# measured ARGUMENT...: pmcinject run, reporting to report.json.
measured() {
    "${AS_USER[@]}" pmcinject run -o report.json "$@"
}

static_faults() {
    [[ -f $BIN/static ]] || "${CC:-cc}" -static "$ROOT/tests/programs/peers/faults.c" -o "$BIN/static"
}

wait_for_file() {
    for _ in {1..600}; do
        [[ ! -e $1 ]] || return 0
        sleep 0.05
    done
    return 1
}

@test "the streams and the exit status pass through, and one report follows" {
    run -3 --separate-stderr pmcinject run sh -c 'cat; echo trouble >&2; exit 3' <<<input
    [[ $output == input && $stderr == trouble$'\n'* ]]
    [[ $(grep -c '^pmcinject:' <<<"$stderr") == 1 && $stderr != *$'\e'* ]]
}

@test "the program inherits the descriptors and signal state that we did" {
    show='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
    start=(env "--ignore-signal=CHLD,HUP" --block-signal=USR1)
    "${start[@]}" bash -c "$show" >alone
    "${start[@]}" pmcinject run --outside bash -c "$show" >measured
    diff alone measured
}

@test "a process tree is summed, with a row for each program" {
    become_unprivileged
    printf 'all: a b\na b:\n\t@faults 3000\n' >Makefile
    MAKEFLAGS='' measured -- make -sj2
    holds '.merged.programs[] | select(.name == "faults")
        | .processes == 2 and .counts["page-faults"] >= 6000 and .counts["page-faults"] < 6600'
    holds '.counts["page-faults"] == ([.merged.programs[].counts["page-faults"]] | add)'
    holds '.process.command == ["make", "-sj2"] and .merged.runs == 1'
}

@test "a process counts once, for the program that it ended as" {
    run -0 pmcinject run bash -c 'faults 1; env faults 1; true'
    contains "$output" "3 processes"
    measured -r 2 bash -c 'faults 1; env faults 1; true'
    holds '[.merged.programs[] | {(.name): .processes}] | add == {"bash": 1, "env": 0, "faults": 2}'
    [[ $(pmcinject report report.json) != *thread* ]]
}

@test "a process that changes its user is in the report" {
    need_root
    measured setpriv --reuid=65534 --regid=65534 --clear-groups faults 3000
    holds '[.merged.programs[].name] | sort == ["faults", "setpriv"]'
}

@test "a process that outlives the command is not waited for, and its report is kept" {
    mkfifo gate
    measured sh -c '(read -r _ <gate; faults 3000; touch ended) 2>errors & true'
    holds 'warned("left running") and .counts["page-faults"] < 3000'
    echo >gate
    wait_for_file ended
    pmcinject report -o whole.json "$TMPDIR"/*
    holds '.counts["page-faults"] >= 3000' whole.json
    [[ ! -s errors ]]
    mv "$TMPDIR" kept
}

@test "a signal sent to run reaches the program, and run ends as the program does" {
    pmcinject run -r 3 -o report.json sh -c 'trap "exit 0" TERM; touch up; while sleep 0.05; do :; done' &
    wait_for_file up
    kill -TERM $!
    wait $!
    holds '.process.status == 0 and warned("stopped after 1 of 3")'
    run -0 python3 -c 'import subprocess as s; print(s.call(["pmcinject", "run", "-o", "report.json",
        "sh", "-c", "kill -USR2 $$"]))'
    [[ $output == -$(kill -l USR2) ]]
    holds '.process.ended == "signal"'
}

@test "a signal arrives once, sent to run or its group, and also if the program has left the group" {
    cat >send.py <<'END'
import os, signal, subprocess, sys
program = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGUSR2])
%s
print(flush=True)
while signal.sigwait([signal.SIGUSR1, signal.SIGUSR2]) == signal.SIGUSR1: print("once", flush=True)"""
for first in "", "os.setpgid(0, 0)":
    run = subprocess.Popen(["pmcinject", "run", "-o", "report.json", sys.executable, "-c", program % first],
                           stdout=subprocess.PIPE, start_new_session=True)
    run.stdout.readline()
    # Stopped, run cannot pass a signal on so fast that the two would merge.
    os.kill(run.pid, signal.SIGSTOP)
    os.killpg(run.pid, signal.SIGUSR1)
    seen = b"" if first else run.stdout.readline()
    os.kill(run.pid, signal.SIGCONT)
    os.kill(run.pid, signal.SIGUSR2)
    print((seen + run.stdout.read()).count(b"once"), run.wait())
END
    run -0 timeout -s KILL 60 python3 send.py
    [[ $output == $'1 0\n1 0' ]]
}

@test "on a terminal there is progress, and Ctrl-C arrives once and ends the repeats" {
    cat >terminal.py <<'END'
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp("pmcinject", ["pmcinject", "run", "-r", "3", "-o", "report.json", sys.executable, "-c", """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
raise SystemExit(signal.sigtimedwait([signal.SIGINT], 0.2) is not None)"""])
seen = b""
while b"ready" not in seen:
    seen += os.read(terminal, 100)
os.write(terminal, b"\x03")
print(b"run 1 of 3\x1b[K\x1b8" in seen, os.waitpid(pid, 0)[1])
END
    run -0 python3 terminal.py
    [[ $output == "True 0" ]]
    holds 'warned("stopped after 1 of 3")'
}

@test "repeats give a mean with its interval, and each reads its input file anew" {
    echo line >input
    run -0 measured -r 4 sh -c 'cat; faults 3000' <input
    [[ $output == $'line\nline\nline\nline' ]]
    holds '.merged.runs == 4 and .counts["page-faults"] >= 3000 and .counts["page-faults"] < 6000'
    holds '.merged.repeats[0].counts["task-clock"] | .samples == 4 and .ci95 > 0'
}

@test "an interrupted run is no part of the mean" {
    pmcinject run -r 3 -o report.json sh -c '[ ! -e ran ] || { touch up; exec sleep 60; }; touch ran' &
    wait_for_file up
    kill -TERM $!
    wait $! || (($? == 143))
    holds '.merged.runs == 1 and warned("interrupted is left out")'
}

@test "repeats stop when one fails, and give its status" {
    run -7 measured -r 5 sh -c '[ ! -e ran ] || exit 7; touch ran'
    holds '.merged.runs == 2 and .process.status == 7 and warned("stopped after 2 of 5")'
}

@test "-e replaces the setting and adds up; -f measures functions behind a shell" {
    PMC_EVENTS=major-faults PMC_FORMAT=csv measured --strict -e task-clock -e page-faults \
        -f lzma_code sh -c 'echo x | xz >/dev/null'
    holds '[.events[].name] == ["task-clock", "page-faults"]'
    holds 'region("lzma_code").calls > 0 and .dropped == []'
}

@test "--strict refuses a dropped event before the run, and a dropped function after it" {
    run -125 measured --strict -e task-clokc touch ran
    contains "$output" "did you mean 'task-clock'"
    [[ ! -e ran ]]
    run -125 measured --strict -f no_such_function true
    holds '.dropped[0].name == "no_such_function"'
    measured -e task-clokc,page-faults true
}

@test "a static program is counted from outside, for any user" {
    static_faults
    for _ in root other; do
        rm -f report.json
        measured -f main static 5000 20
        holds 'warned("statically linked") and .dropped[0].name == "main"'
        holds '.counts | .["page-faults"] >= 5000 and .["page-faults"] < 5300 and .["task-clock"] > 1e7'
        become_unprivileged
    done
}

@test "so is a Go program, although it links the C library" {
    mkdir source
    printf 'package main\nfunc main() { println("hello") }\n' >source/hello.go
    GOCACHE=$PWD/cache go build -ldflags=-linkmode=external -o hello source/hello.go
    contains "$(readelf -l hello)" INTERP
    run -0 measured ./hello
    [[ $output == hello ]]
    holds 'warned("Go program") and .counts["page-faults"] > 0'
}

@test "a setuid program gets no false zero" {
    need_root
    install -m 4755 "$BIN/peers/faults" privileged
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the folder is mounted nosuid"
    become_unprivileged
    measured ./privileged 3000
    holds 'warned("gains privileges") and .counts["page-faults"] >= 3000'
}

@test "a program that leaves no report still has totals, or the gap is named" {
    static_faults
    measured env static 5000
    holds 'warned("left no report") and .counts["page-faults"] >= 5000'
    run -137 measured sh -c 'kill -KILL $$'
    holds 'warned("left no report") and .process.status == 9 and .counts["task-clock"] > 0'
    measured -r 2 sh -c 'static 1 100; true'
    holds '(.warnings | length) == 1 and warned("--outside") and .process.unaccounted_cpu_ns > 9e7'
    measured --outside sh -c 'static 5000; true'
    holds '.counts["page-faults"] >= 5000'
}

@test "each mistake has its message and status" {
    PATH=$BIN:/usr/bin:/bin run -127 pmcinject run no-such-program
    contains "$output" "cannot run no-such-program"
    run -126 pmcinject run /dev/null
    for arguments in "" "-r 0 true" "-r 2x true" "--format xml true" "-o missing/x.json touch ran" "-o . touch ran"; do
        # shellcheck disable=SC2086 # several words
        run -2 pmcinject run $arguments
        [[ $output == pmcinject:* && ! -e ran ]]
    done
    run -125 pmcinject run -o /dev/full true
    contains "$output" "No space left"
    contains "$output" task-clock
    PMC_ONLY=other run -125 pmcinject run true
    contains "$output" PMC_ONLY
}

@test "the library is found beside the command, whatever the path, and other preloads stay" {
    mkdir "a b:c"
    cp "$BUILD/pmcinject" "a b:c"
    run -2 "./a b:c/pmcinject" run true
    contains "$output" "cannot find libpmcinject.so"
    cp "$LIB" "a b:c"
    LD_PRELOAD=libm.so.6 run -0 "./a b:c/pmcinject" run -o '%e.json' printenv LD_PRELOAD
    [[ $output == libm.so.6:*/libpmcinject.so ]]
    holds '.counts["task-clock"] > 0 and .warnings == []' printenv.json
}

@test "as ranks of an MPI job, runs write files of their own" {
    PMI_RANK=0 PMI_SIZE=2 measured true
    PMI_RANK=1 PMI_SIZE=2 measured true
    holds '.process.rank == 1' report.rank1.json
    holds '.process.rank == 0' report.rank0.json
}
