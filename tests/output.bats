#!/usr/bin/env bats
# Where a report goes, and what happens when it cannot.
# shellcheck disable=SC2016,SC2154 # inner shells expand their own words; bats sets $stderr
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    mkdir -m 777 out
}

@test "the report arrives although the program has closed standard error" {
    for program in "ls /" "xz --version" "grep -q root /etc/passwd"; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr preloaded $program
        contains "$stderr" task-clock
    done
}

@test "it names the process, and lands where it was asked for after a chdir and an exec" {
    measure dash -c 'echo $$ $PPID >ids; cd out; exec /bin/echo "a b" ""'
    read -r pid ppid <ids
    holds ".process | .pid == $pid and .ppid == $ppid and .host == \"$(uname -n)\" and .rank == null
        and .command == [\"/bin/echo\", \"a b\", \"\"]"
    holds ".process.ended == \"exec\" and .run == $(jq .run report.json)" "report.$pid.exec.json"
    [[ -z $(ls -A out) ]]
}

@test "the fields of PMC_OUTPUT" {
    pid=$(preloaded PMI_RANK=12 PMC_OUTPUT='out/%e %h %p %r 100%% %x%' /bin/dash -c 'echo $$')
    [[ $(ls -A out) == "dash $(uname -n) $pid 12 100% %x%" ]]
}

@test "a new run replaces the file, keeping its mode and a link to it" {
    ln -s out/real.json report.json
    measure true
    first=$(jq .run out/real.json)
    chmod 600 out/real.json
    measure true
    holds ".run != $first"
    [[ -L report.json && $(stat -c %a out/real.json) == 600 && $(ls -A out) == real.json ]]
}

@test "JSON Lines are appended, on a line of their own after a cut one" {
    printf '{"cut' >r.jsonl
    preloaded PMC_OUTPUT=r.jsonl true
    preloaded PMC_OUTPUT=r.jsonl true
    [[ $(tail -n +2 r.jsonl | jq -s 'map(.run) | unique | length') == 2 ]]
}

@test "devices, named pipes and /dev/stdout are written to, not replaced" {
    preloaded PMC_OUTPUT=/dev/stdout dash -c 'echo first; /bin/true; echo last' >all
    [[ $(head -1 all) == first && $(grep -c '^last$' all) == 1 ]]
    contains "$(<all)" /bin/true
    run -0 preloaded PMC_OUTPUT=/dev/stderr ls out
    contains "$output" task-clock
    mkfifo out/pipe.json
    exec 5<>out/pipe.json
    preloaded PMC_OUTPUT=out/pipe.json PMC_FORMAT=jsonl true
    head -1 <&5 >report.json
    holds '.process.status == 0'
    [[ -p out/pipe.json ]]
}

@test "a descriptor in PMC_OUTPUT is the first process's, whatever becomes of its number" {
    preloaded PMC_FORMAT=json PMC_OUTPUT=/dev/stdout ls out >report.json
    holds '.process.command[0] == "ls"'
    preloaded PMC_OUTPUT=/dev/stdout dash -c 'x=$(/bin/echo captured); echo "[$x]" >seen' >all
    [[ $(<seen) == "[captured]" ]]
    contains "$(<all)" "echo captured"
    preloaded PMC_OUTPUT=/dev/fd/7 dash -c 'exec 7>own; /bin/echo child; :' 7>all
    [[ ! -s own && $(grep -c '^ *pmcinject: ' all) -ge 2 ]]
    run -0 preloaded PMC_OUTPUT=/dev/fd/7 dash -c 'exec 7>own' 7>&-
    [[ ! -s own ]]
    contains "$output" "cannot write /dev/fd/7: Bad file descriptor"
    preloaded env PMC_OUTPUT=/dev/stdout true >all
    contains "$(<all)" "pmcinject: true"
}

@test "a file that cannot be written is named, and the report goes to standard error" {
    become_unprivileged
    touch read-only && chmod 444 read-only
    mkfifo -m 666 unread
    for file in missing/r:"No such file" out:"Is a directory" read-only:"Permission denied" \
        /dev/full:"No space left" unread:"No such device" "$(printf %05000d 0)":"File name too long"; do
        run -0 preloaded PMC_OUTPUT="${file%:*}" ls out
        contains "$output" "pmcinject: cannot write "
        contains "$output" "${file#*:}"
        contains "$output" task-clock
    done
}

@test "a writable file in a folder that is not" {
    become_unprivileged
    touch out/r.json && chmod 666 out/r.json && chmod 555 out
    preloaded PMC_OUTPUT=out/r.json true
    chmod 777 out
    holds '.process.status == 0' out/r.json
}

@test "a file that cannot grow neither kills the host nor is left half written" {
    echo old | tee out/r.json >out/r.jsonl
    for file in out/r.json out/r.jsonl; do
        run -0 prlimit --fsize=100 env LD_PRELOAD="$LIB" PMC_OUTPUT=$file true
        contains "$output" "File too large"
        [[ $(<$file) == old ]]
    done
    [[ $(ls -A out) == $'r.json\nr.jsonl' ]]
}

@test "a closed or stalled pipe neither kills nor hangs the host" {
    python3 - "$LIB" <<'END'
import fcntl, os, subprocess, sys
def status(fd):
    return subprocess.run(["env", "LD_PRELOAD=" + sys.argv[1], "dash", "-c", "exit 7"],
                          stderr=fd, timeout=30).returncode
reader, writer = os.pipe()
os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
assert status(writer) == 7
os.close(reader)
assert status(writer) == 7
END
}

@test "a file that took the place of a closed standard error is left alone" {
    preloaded dash -c 'exec 2>own; echo mine >&2' 2>&-
    [[ $(<own) == mine ]]
}

@test "each launcher's rank is recognised, and ranks of one job share a run" {
    for variable in OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK SLURM_PROCID; do
        measure SLURM_PROCID=9 $variable=3 true
        holds '.process.rank == 3' report.rank3.json
        rm report.rank3.json
    done
    for rank in 0 1; do measure SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_PROCID=$rank true; done
    measure SLURM_JOB_ID=7 SLURM_STEP_ID=1 SLURM_PROCID=2 true
    jq -s 'map(.run)' report.rank{0,1,2}.json >report.json
    holds '.[0] == .[1] and .[1] != .[2]'
    measure PMI_RANK=1x true
    holds '.process.rank == null'
}

@test "under mpiexec each rank has its file, and a second job replaces them" {
    for _ in 1 2; do
        preloaded PMC_OUTPUT=out/%r.json PMC_ONLY=true mpiexec.mpich -n 3 true
        jq -s 'map(.run) | unique' out/* >>runs
        [[ $(echo out/*) == "out/0.json out/1.json out/2.json" ]]
        mpiexec.mpich -n 2 env LD_PRELOAD="$LIB" PMC_OUTPUT=r.json true
        jq -s 'map(.run) | unique' r.rank{0,1}.json >>runs
    done
    jq -s . runs >report.json
    holds 'all(length == 1) and (unique | length) == 4'
}

@test "a descendant given another name gets it, unless this run has used it" {
    echo stale >out/r.json
    preloaded dash -c 'cd out; for i in 1 2; do PMC_OUTPUT=r.json /bin/echo $i; done' 2>/dev/null
    holds '.process.command[1] == "1"' out/r.json
    holds '.process.command[1] == "2"' out/r-2.json
}

@test "PMC_RUN starts a fresh run when empty, and names the run when it is an id" {
    measure dash -c 'PMC_RUN= PMC_OUTPUT=inner.json /bin/true; :'
    holds ".run != $(jq .run report.json)" inner.json
    for _ in 1 2; do preloaded PMC_RUN=mine PMC_OUTPUT=out/r.json true; done
    jq -s 'map(.run)' out/* >report.json
    holds '. == ["mine", "mine"]'
}
