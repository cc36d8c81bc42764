#!/usr/bin/env bats
# The real rdpmc code on a simulated x86 PMU: see tests/programs/hardware/pmu.h and script.c.
# There cycles count the work done, instructions twice that, and raw event rN counts N times it.
# shellcheck disable=SC2016 # jq expands the conditions
load helpers

TWELVE=r1,r2,r3,r4,r5,r6,r7,r8,r9,r10,r11,r12
# rate: of a raw event's name. off_by(x): how far the input is from x, as a share of it.
RATE='def rate: .[1:] | tonumber | . + 6 * (. / 10 | floor); def off_by($x): . / $x - 1 | fabs;'

setup() {
    common_setup
    [[ $(uname -m) == x86_64 ]] || skip "the simulated PMU is an x86 one"
    ! grep -qsx 2 /sys/bus/event_source/devices/cpu*/rdpmc || skip "rdpmc never faults on this machine"
    program hardware/pmu -shared -fPIC "$ROOT/tests/programs/hardware/pmu_syscall.c"
    program hardware/script "$BIN/hardware/pmu"
    export PMC_READ=user PMC_EVENTS=cycles,instructions SIM_SYSFS=$PWD/devices
    add_pmu cpu 4
}

add_pmu() {
    mkdir -p "devices/$1"
    echo "$2" >"devices/$1/type"
}

become_hybrid() {
    rm -r devices/cpu
    add_pmu cpu_core 4
    add_pmu cpu_atom 10
    export SIM_HYBRID=1
}

# simulate STEP...: after a first region that sets the thread up; what it prints goes to out.json.
simulate() {
    measure "$BIN/hardware/script" begin:first end:first tally "$@" >printed
    jq -s '.[1:]' printed >out.json
}

# counted PATH WORK: every call of the region counted exactly that work.
counted() {
    holds 'region("'"$1"'").counts | .cycles.min == '"$2"' and .cycles.max == .cycles.min and
        .instructions.min == 2 * .cycles.min and .instructions.max == .instructions.min'
}

@test "a pair is one fenced rdpmc for each event and marker, and no read()" {
    simulate repeat:100 begin:a work:1000 end:a 'done' tally
    counted a 1000
    holds '.marker_cost.read_path == "user-space reads" and .counts.cycles == 100000'
    # A marker that the real kernel preempts reads once more.
    holds '.[0] | .traps >= 400 and .traps <= 440 and .reads == 0' out.json
}

@test "a preset that takes several counters is counted under the name that the user wrote" {
    PMC_EVENTS=PAPI_BR_PRC,loads,stores,PAPI_LST_INS simulate begin:a work:10 begin:b work:3 end:b end:a read
    # Here there are more misses than branches.
    holds '.counts.PAPI_BR_PRC == 0 and event("PAPI_BR_PRC").description != "" and .metrics.PAPI_BR_PRC == null'
    jq -e '.dropped == []' report.json || skip "this CPU has no definition of loads"
    holds 'all(.counts, .threads[0].counts, (region("a").counts | map_values(.total), map_values(.self));
        .PAPI_LST_INS > 0 and .PAPI_LST_INS == .loads + .stores) and .events[-1].name == "PAPI_LST_INS"'
    holds '.[0] | length == 6 and .[5] > 0 and .[5] == .[2] + .[3]' out.json
    "$BUILD/pmcinject" report --format json report.json >merged.json
    holds ".counts == $(jq -c .counts report.json)" merged.json
}

@test "the markers' own counts are taken out, of the parent too, and stated" {
    SIM_READ_WORK=7 simulate begin:a work:5 repeat:50 begin:b work:10 read end:b 'done' end:a
    counted a/b 10
    counted a 505
    holds '.marker_cost.subtracted == {cycles: 14, instructions: 28}'
    holds '[.[1][0] - .[0][0], .[2][0] - .[1][0]] | min >= 10' out.json
}

@test "counters of 32, 40 and 48 bits wrap unseen, also when read before the interrupt" {
    local width
    for width in 32 40 48; do
        local work=$((2 ** (width - 3) + 12345))
        SIM_WIDTH=$width simulate repeat:24 begin:a "work:$work" end:a 'done' tally
        counted a "$work"
        holds ".counts.cycles == 24 * $work"
        holds '.[0].traps >= 96' out.json
    done
}

@test "a thread that moves to other counters in mid-read reads again" {
    local nth
    for nth in 1 2 3 4; do
        simulate work:99999 "interrupt:$nth" begin:a work:1000 end:a tally
        counted a 1000
        holds '.[0].traps > 4' out.json
    done
}

@test "a page that is first mapped after a report has read the counter is not 2^48 off" {
    measure "$BIN/hardware/script" work:500 report begin:a work:1000 rotate end:a read >out.json
    counted a 1000
    holds '. == [1500, 3000]' out.json
}

@test "index 0 is never read, and a group that never ran is null" {
    SIM_COUNTERS=2 PMC_EVENTS='{r1,r2},{r3,r4}' simulate begin:a work:1000 end:a read tally
    holds 'region("a").counts | .r1.total == 1000 and .r2.total == 2000 and
        .r3.total == null and .r4.total == null'
    holds '.[1] | .traps >= 8 and .traps < 16' out.json
}

@test "12 events on 4 counters are scaled by each region's own times" {
    # The sleep is in no group's time, and the short region sees the groups in other shares.
    PMC_EVENTS=$TWELVE simulate begin:a spin:60 sleep:30 end:a tally begin:b spin:4 end:b tally
    local a b
    a=$(jq '.[0].work' out.json) b=$(jq '.[1].work' out.json)
    holds '.[0].traps >= 8' out.json
    holds '.events | length == 12 and all(.running > 0 and .running < 1)'
    holds "$RATE"'def worst($path; $work): region($path).counts | to_entries |
        map((.key | rate) as $rate | .value.total | off_by($rate * $work)) | max;
        worst("a"; '"$a"') < 0.1 and worst("b"; '"$b"') < 0.4'
}

@test "tiny regions between turns keep their exact counts" {
    PMC_EVENTS=$TWELVE SIM_READ_WORK=3 simulate repeat:300 begin:a work:10 end:a rotate 'done'
    holds "$RATE"'region("a").counts | to_entries | length == 12 and
        all((.key | 10 * rate) as $count | .value | .min == $count and .max == $count)'
}

@test "a counter held by the watchdog leaves no group that never runs" {
    SIM_WATCHDOG=1 PMC_EVENTS=r1,r2,r3,r4 simulate begin:a spin:20 end:a tally
    holds '.events | length == 4 and all(.running > 0 and .running < 1)'
    holds "$RATE"'region("a").counts | to_entries |
        all((.key | rate) as $rate | .value.total | off_by($rate * '"$(jq '.[0].work' out.json)"') < 0.2)'
}

@test "a hybrid CPU counts on both types of core and is not scaled for it" {
    become_hybrid
    local path
    for path in user syscall; do
        PMC_READ=$path simulate repeat:3 begin:a work:100 idle:2 migrate:1 work:20 idle:5 \
            begin:b work:3 idle:1 end:b migrate:0 end:a 'done' tally
        counted a 123
        counted a/b 3
        holds '.counts == {cycles: 369, instructions: 738} and all(.events[]; .running == 1)'
        holds "(.[0].traps > 0) == (\"$path\" == \"user\")" out.json
    done
}

@test "a hybrid CPU that also multiplexes is scaled for that alone, and avoids rdpmc" {
    become_hybrid
    SIM_COUNTERS=2 PMC_EVENTS=cycles,instructions,branches simulate \
        begin:a spin:20 migrate:1 spin:20 end:a tally
    holds '.[0].traps == 0' out.json
    holds "$RATE"'region("a").counts | [.cycles.total, .instructions.total / 2, .branches.total / 5] |
        all(off_by('"$(jq '.[0].work' out.json)"') < 0.2)'
}

@test "with rdpmc off or not wanted, a marker is one read() a group" {
    local setting
    for setting in SIM_RDPMC=0 PMC_READ=syscall; do
        (export "${setting?}" && simulate repeat:100 begin:a work:1000 end:a 'done' tally)
        counted a 1000
        holds '.marker_cost.read_path == "read()"'
        holds '.[0] | .traps == 0 and .reads >= 200 and .reads <= 220' out.json
    done
}

@test "left to choose, it keeps the faster of rdpmc and read()" {
    export PMC_READ=auto
    SIM_TRAP_NS=300000 simulate begin:a work:1000 end:a tally
    counted a 1000
    holds '.[0] | .traps == 0 and .reads >= 2' out.json
    SIM_READ_NS=300000 simulate begin:a work:1000 end:a tally
    counted a 1000
    holds '.[0] | .traps >= 4 and .reads == 0' out.json
}

@test "top-down shares come from the kernel, since rdpmc gives them packed" {
    PMC_EVENTS=r400,r8000,cycles simulate begin:a work:1000 end:a tally
    holds 'region("a").counts | map_values(.total) == {r400: 4000, r8000: 128000, cycles: 1000}'
}

@test "pmc_read differs by just the work in between" {
    SIM_READ_WORK=7 simulate read work:1000 read work:5 read
    holds '[.[1][0] - .[0][0], .[1][1] - .[0][1], .[2][0] - .[1][0]] == [1000, 2000, 5]' out.json
}
