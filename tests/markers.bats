#!/usr/bin/env bats
# Regions: their shape, their statistics, mistakes, limits, and the header in every kind of program.
# shellcheck disable=SC2016 # the dollars are jq's
load helpers

setup() {
    common_setup
    export PMC_EVENTS=$SOFTWARE_EVENTS
    program core/regions -Wl,-z,now
}

scenario() {
    measure "$BIN/core/regions" "$1"
}

# faults PATH CALLS TOTAL SELF
faults() {
    holds "region(\"$1\") | [.calls, (.counts[\"page-faults\"] | .total, .self)] == [$2, $3, $4]"
}

@test "regions nest, and a name has a region under each parent" {
    scenario nested
    faults outer 10 310 10
    faults outer/inner 20 300 300
    faults outer/quiet 10 0 0
    faults inner 1 7 7
    holds 'region("outer/inner").counts["page-faults"] | [.min, .max, .mean, .stddev] == [10, 20, 15, 5]'
    holds '(region("outer").wall_ns | .total - .self) - region("outer/inner").wall_ns.total
        - region("outer/quiet").wall_ns.total | fabs <= 3'
    holds '.warnings == [] and .threads[0].regions == .regions'
}

@test "regions overlap" {
    scenario overlapping
    faults A 1 11 1
    faults A/B 1 110 110
    holds '.warnings == []'
}

@test "regions that overlap for ever keep a bounded tree and every call" {
    scenario pipelined
    holds '(.regions | length) <= 17 and ([.regions[].calls] | add) == 200001 and .warnings == []'
}

@test "recursion adds calls, but no path and no double count" {
    scenario recursive
    faults ping 6 56 6
    faults ping/pong 5 55 50
    holds '.regions | length == 2'
}

@test "names go by content" {
    scenario reused_buffer
    holds '.regions | length == 6'
    faults s2 50 100 100
    faults "a rather long name, step 1" 50 50 50
}

@test "a name may end at the edge of memory" {
    scenario page_edge
    holds '[.regions[] | [(.path[0] | length), .calls]] == [range(40) | [., 3]]'
}

@test "percentiles are within 5%" {
    scenario spread
    holds 'region("spread").counts["page-faults"] | [.min, .max, .mean] == [1, 200, 100.5]
        and (.stddev - 57.734 | fabs) < 0.01 and (.p50 - 100 | fabs) <= 5 and (.p99 - 198 | fabs) <= 9'
    unit histogram_test
}

@test "the tree agrees with a plain model under random markers" {
    unit regions_model_test
}

@test "the library's own page faults are charged to no region" {
    for source in auto rusage; do
        PMC_SOURCE=$source scenario many_names
        holds '(.regions | length) == 2001 and .counts["page-faults"] > 100
            and all(.regions[]; .counts["page-faults"].total == 0)'
    done
}

@test "nor are they after a fork" {
    scenario after_fork
    holds '[.regions[] | select(.path[0] == "outer") | .counts["page-faults"].total] | length == 501 and add == 0'
}

@test "mistakes give warnings and disturb nothing" {
    scenario mistakes
    faults good 1 3 3
    faults forgotten/child 1 5 5
    holds 'region("forgotten") | .calls == 1 and (.counts["page-faults"] | .total >= 25 and .total - .self == 5)'
    holds 'warned("never begun") and warned("\"good\"") and warned("NULL") and warned("forgotten")'
    holds '(.warnings | length) == 4 and (.regions | length) == 3'
}

@test "markers keep errno" {
    scenario keeps_errno
    faults errno 100 50 50
}

@test "markers in a signal handler are counted, or said to be ignored" {
    read -r calls signals < <(scenario signals)
    wait $!
    holds 'def calls($name): [.regions[] | select(.path[-1] == $name) | .calls] | add;
        calls("loop") == '"$calls"' and calls("handler") > 0
        and (calls("handler") == '"$signals"' or warned("signal handler")) and (warned("unmatched") | not)'
}

@test "a death in the middle of a marker leaves the open regions whole" {
    for _ in {1..10}; do
        run -142 scenario interrupted
        holds 'region("main") | .calls == 1 and .counts["page-faults"].total >= 1000 and .wall_ns.total > 4000000'
    done
}

@test "a signal handler may fork and return into a marker" {
    scenario forks_in_markers
    children=(report.*.json)
    ((${#children[@]} == 100))
}

@test "past the depth limit: one warning, and totals still right" {
    scenario too_deep
    holds '(.warnings | length) == 1 and warned("depth limit") and (.regions | length) == 1001'
    holds '.regions[999].counts["page-faults"].self >= 5'
    faults after 1 2 2
    scenario deep_recursion
    holds '(.warnings | length) == 1 and warned("depth limit")'
    faults again 131071 5 5
    faults after 1 2 2
}

@test "past the limit on regions: one warning, and totals still right" {
    run -0 preloaded PMC_EVENTS=page-faults "$BIN/core/regions" too_many
    [[ $(grep -c warning <<<"$output") == 1 ]]
    contains "$output" "limit of 200000"
    grep -E '^ +outer +1 .* 10$' <<<"$output"
}

@test "past the limit on a name's length: one warning" {
    scenario too_long
    holds '(.warnings | length) == 1 and warned("4096 bytes")'
    holds '.regions | length == 1 and (.[0] | (.path[0] | length) == 4096 and .counts["page-faults"].total == 4)'
}

@test "PMC_EVENTS=none measures time and calls" {
    PMC_EVENTS=none scenario nested
    holds '.events == [] and (region("outer/inner") | .calls == 20 and .wall_ns.min > 0)'
}

linkage() {
    "$@" -Wall -Wextra -Werror -I"$ROOT/preload/include" "$ROOT/tests/programs/core/linkage.c"
}

@test "the header needs no link flag in PIE, non-PIE and non-PIC programs, and in a dlopened library" {
    unset PMC_EVENTS
    linkage cc -DPLUGIN -shared -fPIC -o plugin.so
    while read -ra command; do
        echo "${command[*]}"
        linkage "${command[@]}" -o app
        ./app ./plugin.so
        measure ./app ./plugin.so
        holds '[.regions[].path] == [["main"], ["main", "inner"], ["main", "plugin"]]'
        holds '[.events[].name] == ["minor-faults"]'
    done <<'COMMANDS'
gcc -O2 -fPIE -pie -Wpedantic
gcc -O0 -fPIC -no-pie -std=c89
gcc -O2 -fno-pic -no-pie
gcc -O2 -fno-pic -no-pie -fuse-ld=gold
gcc -O2 -flto -Wl,--gc-sections
clang -O2 -fno-pic -no-pie -fuse-ld=lld
clang -O2 -Wpedantic
g++ -O2 -x c++ -std=c++98 -fno-pic -no-pie
clang++ -O2 -x c++ -std=c++20 -Wold-style-cast -Wzero-as-null-pointer-constant
COMMANDS
}

@test "the header works in a static program, and PMC_DISABLE compiles it out" {
    linkage cc -O2 -static -o static 2>/dev/null
    ./static
    linkage cc -O2 -DPMC_DISABLE -o app
    run -1 grep -c pmcinject_ app
    measure ./app
    holds '.regions == []'
}

@test "PMC_SCOPE ends on a return and an exception" {
    program core/scope
    measure "$BIN/core/scope"
    holds '[.regions[] | [.path, .calls]] == [[["scope"], 3], [["scope", "late"], 1], [["caught"], 1]]'
}
