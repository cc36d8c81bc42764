#!/usr/bin/env bats
# The examples of the README and the manual, run as they stand.
load helpers
load examples

setup() {
    common_setup
}

# Each language's example fills three blocks, and runs the same without the library.
marks_its_work() {
    run -0 run_examples languages.md "$1"
    [[ $output == 120000000 ]]
    holds '[.regions[] | [.path, .calls]] == [[["work"], 1], [["work", "fill"], 3]]' work.json
    holds 'region("work/fill").counts["page-faults"].min > 0 and .warnings == []' work.json
    run -0 "${@:2}"
    [[ $output == 120000000 ]]
}

slept_in_its_region() {
    holds 'region("solve") | .calls == 1 and .wall_ns.total > 900000' solve.json
}

@test "the README's uses" {
    PATH=/usr/bin:$PATH run -0 run_examples ../README.md Use
    holds 'region("deflate").calls > 0' zlib.json
    contains "$(<zlib.html)" deflate
}

@test "markers from C" {
    PMC_OUTPUT=report.json run_examples markers.md Example
    holds 'region("main/fill") | .calls == 10 and .counts["page-faults"].min > 0'
    PMC_OUTPUT=report.json run -0 run_examples markers.md "Counts inside the program"
    [[ $output =~ ^[1-9][0-9]*\ faults\ in\ [1-9][0-9]*\ ns$ ]]
}

@test "markers from Python" {
    marks_its_work Python python3 work.py
}

@test "markers from Rust" {
    marks_its_work Rust ./work
}

@test "markers from Fortran" {
    marks_its_work Fortran ./work
}

@test "moving from PAPI" {
    run_examples migrating.md PAPI
    slept_in_its_region
    holds '[.events[].name, .dropped[].name] | sort == ["PAPI_TOT_INS", "task-clock"]' solve.json
}

@test "moving from LIKWID" {
    [[ -f /usr/include/likwid.h ]] || skip "LIKWID is not installed"
    run_examples migrating.md LIKWID
    slept_in_its_region
}

@test "moving from perf-cpp" {
    run -0 run_examples migrating.md perf-cpp
    slept_in_its_region
    contains "$output" "context-switches: $(jq '.regions[0].counts["context-switches"].total' solve.json)"
}

@test "moving from Google Benchmark" {
    run -0 run_examples migrating.md "Google Benchmark"
    [[ $output =~ solve/iterations:20.*\ context-switches=([1-9]|0\.9) ]]
}

@test "run and list" {
    run -0 run_examples run.md run
    contains "$output" 200000
    holds '.counts["task-clock"] > 0' seq.json
    rm examples.sh
    run -0 run_examples run.md list
    contains "$output" PAPI_TOT_INS
}
