#!/usr/bin/env bats
# PMC_MARKERS=papi,likwid, with the real libraries.
load helpers

setup() {
    common_setup
    become_unprivileged
    unset "${!PAPI_@}" "${!LIKWID_@}"
}

need_likwid() {
    [[ -f /usr/include/likwid.h ]] || skip "LIKWID is not installed"
}

RETURN_VALUES='PAPI_hl_stop() -7
PAPI_hl_region_begin("outer") 0
PAPI_hl_read("outer") 0
PAPI_hl_read("other") -14
PAPI_hl_region_end("other") -14
PAPI_hl_region_end("outer") 0
PAPI_hl_region_end("outer") -14
PAPI_hl_stop() 0
PAPI_hl_stop() -7'

# What the program prints is the same with the library as without, and no region is measured.
behaves_as_before() {
    local alone
    alone=$("${AS_USER[@]}" "$@" 2>&1)
    rm -rf papi_hl_output
    run -0 measure "$@"
    diff <(echo "$alone") <(echo "$output")
    holds '.regions == []'
}

@test "PAPI's regions become ours, in every thread, with PAPI's return values" {
    program peers/papi -lpapi
    run -0 measure PMC_MARKERS=papi "$BIN/peers/papi"
    diff <(echo "$RETURN_VALUES") <(echo "$output")
    holds 'region("outer/touch").counts["page-faults"].total == 100
        and region("touch").counts["page-faults"].total == 100 and region("outer").calls == 1'
    holds '(.threads | length) == 2 and .dropped == [] and warned("other")'
    [[ ! -e papi_hl_output ]]
    for read in 1 2 9; do
        holds "region(\"touch/touch [read $read]\").counts[\"page-faults\"].total == 5 * $read"
    done
    holds 'region("touch/touch [later reads]") | .calls == 11 and .wall_ns.self == 0
        and (.counts["page-faults"] | .min == 50 and .max == 100)'
}

@test "so do those of a libpapi.a that is linked into the program" {
    "${CC:-cc}" -O2 "$ROOT/tests/programs/peers/papi.c" -l:libpapi.a -lpfm -o linked
    run -0 measure PMC_MARKERS=papi ./linked
    diff <(echo "$RETURN_VALUES") <(echo "$output")
    holds 'region("outer/touch").counts["page-faults"].total == 100'
}

@test "PAPI_EVENTS counts only with the setting, and only where PMC_EVENTS is unset" {
    program peers/papi -lpapi
    measure PMC_MARKERS=papi PAPI_EVENTS=perf::MINOR-FAULTS,major-faults "$BIN/peers/papi"
    holds '[.events[].name, .dropped[].name] | sort == ["major-faults", "perf::MINOR-FAULTS"]'
    measure PMC_MARKERS=papi PAPI_EVENTS=major-faults PMC_EVENTS=task-clock "$BIN/peers/papi"
    holds '[.events[].name] == ["task-clock"]'
    measure PAPI_EVENTS=major-faults true
    holds '.events[0].name == "task-clock"'
}

@test "LIKWID's regions become ours, and the program can read and reset them" {
    need_likwid
    program peers/likwid -llikwid
    run -0 measure PMC_MARKERS=likwid PMC_EVENTS=page-faults,task-clock "$BIN/peers/likwid"
    diff - <(echo "$output") <<'END'
LIKWID_MARKER_REGISTER("touch") 0
touch: 0 calls, no time, 2 events, first 0, next set
LIKWID_MARKER_RESET("touch") -14
LIKWID_MARKER_RESET("touch") 0
touch: 2 calls, some time, 2 events, first 200, next set
touch: 2 calls, some time, 1 events, first 200, next untouched
LIKWID_MARKER_START("open") 0
LIKWID_MARKER_RESET("open") -14
LIKWID_MARKER_STOP("open") 0
LIKWID_MARKER_STOP("open") -14
END
    holds 'region("touch") | .calls == 2 and .counts["page-faults"].total == 200'
}

@test "the Fortran calls of both work, and padding is no part of a name" {
    need_likwid
    gfortran -I/usr/include "$ROOT/tests/programs/peers/both.f90" -lpapi -llikwid -o both
    run -0 measure PMC_MARKERS=papi,likwid PMC_EVENTS="$SOFTWARE_EVENTS" ./both
    [[ $output == "0 0 0 -14 0 3 3" ]]
    holds '[.regions[] | [.path, .calls]] ==
        [[["outer"], 1], [["outer", "inner"], 3], [["outer", "outer [read 1]"], 1]]'
}

@test "libraries that are loaded with RTLD_LOCAL are taken over too, each time" {
    need_likwid
    program peers/probe
    run -0 measure PMC_MARKERS=papi,likwid "$BIN/peers/probe" libpapi.so liblikwid.so libpapi.so
    [[ $(grep -c ' 0 0$' <<<"$output") == 3 ]]
    holds 'region("PAPI_hl_region_begin").calls == 2 and region("likwid_markerStartRegion").calls == 1'
}

@test "without its setting, each library behaves as before, linked or loaded" {
    need_likwid
    program peers/papi -lpapi
    program peers/likwid -llikwid
    program peers/probe
    behaves_as_before "$BIN/peers/papi"
    behaves_as_before env PMC_MARKERS=likwid "$BIN/peers/papi"
    holds '.dropped | length == 1 and .[0].name == "likwid" and (.[0].reason | contains("none of its"))'
    behaves_as_before env PMC_MARKERS=papi "$BIN/peers/likwid"
    contains "$output" "Running without Marker API"
    behaves_as_before "$BIN/peers/probe" liblikwid.so
    contains "$output" "likwid_markerStartRegion -14 -14"
}

@test "a program that probes for the libraries finds none that is not there" {
    program peers/probe
    for markers in none papi,likwid; do
        run -0 measure PMC_MARKERS=$markers "$BIN/peers/probe"
        [[ $output == "no weak symbol" ]]
    done
}
