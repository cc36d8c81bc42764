#!/usr/bin/env bats
# Children, daemons and whole builds.
# shellcheck disable=SC2016,SC2154 # inner shells expand their own words; bats sets $stderr
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    program guest/trees -Wl,-z,now
    TREES=$BIN/guest/trees
}

teardown() {
    touch release
}

# Gathers every report but the first process's into the array others.
gather_others() {
    find . -name 'report.*.json' -exec cat {} + | jq -s . >others
}

# child_by WAY: the parent's counts and report must come through untouched.
child_by() {
    rm -f report.*
    measure "$TREES" child_by "$1"
    holds '(region("before").counts["page-faults"].total | . >= 1000 and . < 1010)
        and (region("after").counts["page-faults"].total | . >= 300 and . < 310)
        and .process.ended == "exit" and .warnings == []'
    gather_others
}

@test "a forked child counts from zero, in the same run" {
    for way in fork bare_fork; do
        child_by $way
        holds "length == 1 and (.[0] | .run == $(jq .run report.json)
            and .process.ppid == $(jq .process.pid report.json) and .counts[\"page-faults\"] < 1000
            and [.regions[].path] == [[\"child\"]] and (.threads | length) == 1)" others
    done
}

@test "after vfork and posix_spawn only the new program reports" {
    for way in vfork spawn; do
        child_by $way
        holds 'map(.process.command) == [["/bin/true"]]' others
    done
}

@test "a child that shares our memory or was cloned behind libc's back stays silent" {
    for way in vfork_and_exit raw_clone; do
        child_by $way
        holds 'length == 0' others
    done
}

@test "fork from a thread, inside a region, while threads come and go" {
    measure "$TREES" fork_during_churn
    holds 'region("outer/before") | .calls == 20 and .counts["page-faults"].min >= 500'
    gather_others
    holds 'length == 20 and all(region("outer").calls == 1 and .warnings == []
        and (region("outer").counts["page-faults"].total | . >= 50 and . < 500))' others
}

@test "a child that is killed at once reports" {
    measure "$TREES" kill_at_once
    gather_others
    holds 'map(.process.ended) == ["signal"]' others
}

@test "through wrappers the name goes to the last image, and no report is lost" {
    printf '#!/bin/sh\nexec nice "$@"\n' >wrapper && chmod +x wrapper
    measure ./wrapper env true
    holds '.process.command == ["true"]'
    gather_others
    holds 'map(.process | [.command[0], .ended]) | sort
        == [["/bin/sh", "exec"], ["env", "exec"], ["nice", "exec"]]' others
}

@test "a child with a scrubbed environment stays in the run if it loads the library" {
    measure /usr/bin/python3 -c 'import os, subprocess
bare = {name: os.environ[name] for name in ("LD_PRELOAD", "PMC_OUTPUT")}
subprocess.run(["/bin/true"], env=bare)
os.waitpid(os.posix_spawn("/bin/true", ["true"], bare), 0)
assert subprocess.check_output(["/usr/bin/env"], env={"A": "b"}) == b"A=b\n"
assert not os.path.exists("report.json")'
    gather_others
    holds "map(.run) == [$(jq .run,.run report.json | paste -sd,)]" others
}

@test "make -j gives each program's report a file, and PMC_ONLY picks among them" {
    printf '1 2 3 4 5 6 7 8:\n\t@cd /; /bin/echo $@; true\n' >Makefile
    measure MAKEFLAGS= PMC_ONLY='ech?,nothing' make -j4 {1..8}
    [[ ! -e report.json ]]
    gather_others
    holds '(map(.process.command[1]) | sort | add) == "12345678" and (map(.run) | unique | length) == 1' others
}

@test "PMC_ONLY knows a script by its own name" {
    printf '#!/bin/sh\n/bin/true\n' >job.sh && chmod +x job.sh
    measure PMC_ONLY='job.*' ./job.sh
    holds '.process.command == ["/bin/sh", "./job.sh"]'
}

@test "reports that share a pipe do not interleave" {
    preloaded PMC_FORMAT=json "$TREES" report_together 2>&1 | jq -s . >report.json
    holds 'length == 9 and (map(.regions | length) | add) == 1600'
    preloaded PMC_OUTPUT=r.jsonl "$TREES" report_together
    [[ $(jq -s length r.jsonl) == 9 && $(wc -l <r.jsonl) == 9 ]]
}

@test "a child's captured standard error stays clean, and its report reaches the run's" {
    script='x=$(/bin/echo captured 2>&1); echo "[$x]"; /bin/echo again >/dev/null 2>own'
    for shell in dash bash; do
        preloaded PMC_ONLY=echo $shell -c "$script; :" 2>&1 >seen | cat >piped
        preloaded PMC_FORMAT=jsonl $shell -c "$script; :" 2>filed >>seen
        [[ $(<seen) == $'[captured]\n[captured]' && ! -s own ]]
        contains "$(<piped)" "echo captured"
        contains "$(<piped)" "echo again"
        [[ $(jq -s 'map(select(.process.command[0] == "/bin/echo")) | length' filed) == 2 ]]
    done
}

@test "the same where the child may not borrow the descriptor, and has to open it anew" {
    strace -f -o trace -e trace=pidfd_getfd -e inject=pidfd_getfd:error=EPERM -E LD_PRELOAD="$LIB" \
        dash -c 'x=$(/bin/echo captured 2>&1); echo "[$x]"' 2>filed >seen
    [[ $(<seen) == "[captured]" ]]
    contains "$(<trace)" INJECTED
    contains "$(<filed)" "echo captured"
}

@test "a first process that redirects standard error and then execs still reports to the original" {
    dash -c 'LD_PRELOAD=$0 dash -c "exec /bin/echo hello 2>own"; :' "$LIB" 2>filed
    [[ ! -s own ]]
    contains "$(<filed)" "pmcinject: /bin/echo hello"
}

@test "a daemon does not keep its parent's pipe open" {
    for command in '"$0" detach_by_daemon' '"$0" detach_in_place &' '"$0" detach_by_closing &' \
        '(until [ -e release ]; do sleep 0.1; done) >/dev/null 2>&1 &'; do
        preloaded dash -c "$command" "$TREES" 2>&1 3>&- | timeout 20 cat >seen
        contains "$(<seen)" task-clock
    done
    touch release && sleep 0.2
}

@test "both sides of daemon() report" {
    measure "$TREES" detach_by_daemon 3>&-
    holds '.process.ended == "exit" and .process.status == 0'
    touch release
    timeout 20 dash -c 'until [ -e report.*.json ]; do sleep 0.01; done'
    holds '.process.status == 0' report.*.json
}
