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

# app_runs COMMAND...: make the manual's ./app and ./server run it.
app_runs() {
    printf '#!/bin/sh\nexec %s\n' "$*" >app
    chmod +x app
    ln -sf app server
}

app_marks_regions() {
    program report/workers
    app_runs "$BIN/report/workers" 2 10
}

# ini_example PAGE NUMBER: print that INI block of docs/PAGE.
ini_example() {
    awk -v wanted="$2" '/^```/ { in_block = $0 == "```ini" && ++seen == wanted; next } in_block' \
        "$ROOT/docs/$1"
}

# The anchors that a page's headings get.
anchors_of() {
    sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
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

@test "run, list and doctor" {
    run -0 run_examples run.md run
    contains "$output" 200000
    holds '.counts["task-clock"] > 0' seq.json
    run -0 run_examples run.md list
    contains "$output" PAPI_TOT_INS
    run -0 run_examples run.md doctor
    contains "$output" "marker cost"
}

@test "the settings files" {
    program report/workers
    ini_example settings.md 1 >my.ini
    preloaded HOME="$PWD" PMC_CONFIG=my.ini "$BIN/report/workers" 1 1
    holds '.warnings == [] and .counts["minor-faults"] > 0
        and region("step/touch").metrics["faults-per-call"] > 0' profile-workers-*.json
    { ini_example events.md 1 && ini_example events.md 2; } >my.ini
    measure PMC_CONFIG=my.ini "$BIN/report/workers" 1 1
    holds '.warnings == [] and (.metrics | has("waiting"))'
}

@test "OpenMP constructs" {
    program core/openmp -fopenmp
    app_runs "$BIN/core/openmp"
    PMC_OUTPUT=report.json run_examples functions.md OpenMP
    holds 'any(.regions[].path[]; contains("[omp "))'
}

@test "jq on a report" {
    app_marks_regions
    preloaded PMC_OUTPUT=app.json ./app
    run -0 run_examples report.md "JSON and JSON Lines"
    contains "$output" $'step/touch\t20\t'
}

@test "report, with MPI" {
    app_marks_regions
    preloaded PMC_OUTPUT=app.json ./app
    cp app.json job.json
    run -0 run_examples command.md report
    contains "$(<job.html)" compute
    contains "$output" "across ranks"
}

@test "diff and top" {
    app_marks_regions
    run run_examples command.md diff
    ((status <= 1)) # one stray fault in a region that has none is over any limit
    contains "$output" "after.json (mean of 5 runs"
    run -0 run_examples command.md top
    contains "$output" step/touch
}

@test "every link leads to a file, and to a heading in it" {
    local page link file checked=0
    for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
        while read -r link; do
            echo "$page: $link"
            file=$page
            [[ $link == '#'* ]] || file=${page%/*}/${link%%#*}
            [[ -f $file ]]
            [[ $link != *'#'* ]] || grep -qxF -- "${link#*#}" <(anchors_of "$file")
            ((++checked))
        done < <(grep -oP '\]\(\K[^) ]+(?=\))' "$page")
    done
    ((checked > 0))
}
