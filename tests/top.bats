#!/usr/bin/env bats
# pmcinject top.
load helpers
load reports

# eventually COMMAND...: wait until it succeeds.
eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.05
    done
    return 1
}

# Starts a program that works until descriptor 7 is closed. Its pid is in `program`.
start_workers() {
    exec 7> >(exec env LD_PRELOAD="$LIB" PMC_INTERVAL=30ms PMC_OUTPUT="$1" "$BIN/report/workers" 2 0 3>&-)
    program=$!
    eventually grep -qs step "$1"
}

start_top() {
    timeout 60 "$BUILD/pmcinject" top "$1" >top.out 3>&- 7>&- &
    top=$!
}

has_frames() {
    (($(grep -c '^pmcinject:' top.out) >= $1))
}

@test "rates are those of the last interval" {
    { sample jsonl wall=1000000000 ended=3; sample jsonl wall=3000000000 sequence=1 scale=5; } >live.jsonl
    run -0 pmcinject top live.jsonl
    contains "$output" 'the 2.00 s up to 3.00 s'
    matches "$output" '^  sample +1001 +0\.0% +0 ns +40,000 +~40,000 +n/a'
    matches "$output" '^  worker-1 +1001 .* 20,000'
    matches "$output" '^  outer/inner +1\.5% '
}

@test "it follows a program to its end, in a growing file and in a replaced one" {
    for file in live.jsonl live.json; do
        start_workers $file
        start_top $file
        eventually has_frames 3
        exec 7>&-
        wait $top
        matches "$(cat top.out)" '^  worker-2 +[0-9]+ +[0-9.]+%'
        matches "$(cat top.out)" '^  step/touch +[0-9.]+% +[1-9]'
        contains "$(grep '^pmcinject:' top.out | tail -1)" 'exit status 0'
    done
}

@test "it stops after some frames, or when the program is killed" {
    start_workers live.jsonl
    [[ $(pmcinject top -n 2 live.jsonl | grep -c '^pmcinject:') == 2 ]]
    start_top live.jsonl
    eventually has_frames 1
    kill -KILL "$program"
    wait $top
}

@test "a line that is still being written is waited for" {
    sample jsonl ended=3 >live.jsonl
    sample jsonl sequence=1 wall=40000000 >last.jsonl
    head -c 2000 last.jsonl >>live.jsonl
    start_top live.jsonl
    eventually has_frames 1
    tail -c +2001 last.jsonl >>live.jsonl
    wait $top
    contains "$(cat top.out)" 'exit status 0; the 20.0 ms up to 40.0 ms'
}

@test "it clears only a terminal, keeps names as text, and names a wrong file" {
    sample json name=$'\e]0;title\a' >live.json
    contains "$(on_terminal top live.json)" $'\e[H\e[J'
    lacks "$(pmcinject top live.json)" $'\e'
    sample text >live.txt
    refused "live.txt:2: this is a text report" top live.txt
    refused "nowhere.jsonl is missing" top nowhere.jsonl
}

@test "an estimate is marked, and an unknown CPU time is not 0" {
    sample json wall=1000000000 | jq 'del(.events[0], .process.cpu_ns)' >live.json
    matches "$(pmcinject top live.json)" '^  sample +1001 +n/a +20,000 +~20,000 '
}
