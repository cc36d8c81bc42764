#!/usr/bin/env bats
# pmcinject list and doctor.
load helpers

setup() {
    common_setup
    cp -n "$BUILD/pmcinject" "$BIN"
    PATH=$BIN:$PATH
}

@test "what list offers can be counted, by any user" {
    for _ in root other; do
        rm -f report.json
        events=$("${AS_USER[@]}" pmcinject list --names | grep -v : | head -40 | paste -sd,)
        contains "$events" task-clock
        measure PMC_EVENTS="$events" true
        holds 'all(.dropped[]; .name | inside("'"$events"'") | not)'
        become_unprivileged
    done
}

@test "a pattern is a part of a name or description, or a glob" {
    run -0 pmcinject list FAULT
    [[ $output =~ page-faults\ +Page\ faults && $output != *task-clock* ]]
    run -0 pmcinject list --names 'm??or-faults'
    [[ $output == $'minor-faults\nmajor-faults' ]]
    run -0 pmcinject list --names "waited for storage"
    [[ $output == major-faults ]]
    run -1 pmcinject list no-such-thing
    contains "$output" "nothing matches"
}

@test "list has the user's sets, and with --all says why one cannot be counted" {
    printf '[sets]\nmine = page-faults\nmine-too = page-fautls\n' >own.ini
    export PMC_CONFIG=own.ini
    run -0 pmcinject list --names 'mine*'
    [[ $output == mine ]]
    run -0 pmcinject list --all 'mine*'
    [[ $output =~ mine-too\ +not\ available:.*page-faults ]]
}

@test "doctor gives the read path and cost, and agrees with perf about hardware events" {
    run -0 pmcinject doctor
    [[ $output =~ read\ path\ +[a-z] && $output =~ marker\ cost\ +[1-9][0-9]*\ ns ]]
    [[ $output =~ functions\ by\ name\ +yes && $output != *$'\e'* ]]
    if perf stat -x, -e cycles:u true 2>&1 | grep -q '^[0-9]'; then
        [[ $output =~ hardware\ events\ +yes ]]
    else
        [[ $output =~ (hardware|perf)\ events\ +no ]]
    fi
}

@test "doctor names the command that lifts an obstacle" {
    (($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip "nothing is denied here"
    become_unprivileged
    run -0 "${AS_USER[@]}" pmcinject doctor
    [[ $output =~ (in\ the\ kernel|perf\ events)\ +no ]]
    [[ $output == *"sysctl kernel.perf_event_paranoid=1"* || $output == *--cap-add* ]]
}

@test "where a container denies perf, doctor says so and run still counts" {
    denied=(strace -f -o /dev/null -e trace=perf_event_open -e inject=perf_event_open:error=EPERM)
    run -0 "${denied[@]}" pmcinject doctor
    contains "$output" "--cap-add PERFMON"
    [[ $output =~ task-clock\ +yes\ +source\ rusage ]]
    "${denied[@]}" pmcinject run --outside -o report.json true
    holds 'event("page-faults").source == "rusage" and .counts["page-faults"] > 0'
}

@test "doctor fails if the library does not work" {
    cp "$BUILD/pmcinject" .
    echo broken >libpmcinject.so
    run -1 ./pmcinject doctor
    contains "$output" "gave no report"
}
