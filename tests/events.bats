#!/usr/bin/env bats
# Naming, probing and grouping events: first on made-up machines, then on this one.
# shellcheck disable=SC2016 # the variables in quotes are for jq
load helpers
load plan

setup_file() {
    plan_prepare
}

setup() {
    common_setup
}

core_pmu() {
    pmu "$@" format/event=config:0-7,32-35 format/umask=config:8-15 format/inv=config:23 \
        format/ldlat=config1:0-15
}

hybrid() {
    x86_cpu GenuineIntel 6 0x97
    core_pmu cpu_core 4
    core_pmu cpu_atom 10
}

@test "by default: the software events, the hardware ones in one group, and their metrics" {
    plan FAKE_COUNTERS=4
    holds '.groups == [["cycles", "instructions", "branches", "branch-misses"]] and .advice == ""
        and (.metrics | keys) == ["branch-miss-rate", "cpus-utilized", "frequency", "ipc"]
        and all(.events[]; .scope == "all" and .source == "perf")'
    plan
    holds '(.names | length) == 3 and .dropped == {} and (.advice | contains("no PMU"))'
    plan FAKE_COUNTERS=4 FAKE_LACKS=4
    holds '(.names | length) == 6 and .dropped == {} and (.advice | startswith("branches is left out"))'
}

@test "without the kernel's share: user scope, switches from rusage, and no false zero" {
    put sys/kernel/tracing/events/sched/sched_switch/id 300
    put sys/kernel/tracing/events/syscalls/sys_enter_read/id 301
    plan FAKE_COUNTERS=4 FAKE_USER=1 \
        PMC_EVENTS=default,migrations,cycles:k,cs:u,cgroup-switches,sched:sched_switch,syscalls:sys_enter_read
    holds 'event("task-clock").scope == "all" and event("page-faults").scope == "user"
        and event("cycles").scope == "user" and event("syscalls:sys_enter_read").scope == "user"
        and event("context-switches").source == "rusage" and event("context-switches").scope == "all"
        and (.dropped | keys) == ["cgroup-switches", "cs:u", "cycles:k", "migrations", "sched:sched_switch"]
        and (.dropped.migrations | contains("perf_event_paranoid=1"))
        and (.advice | contains("perf_event_paranoid=1")) and .access == 1
        and (.metrics | has("ipc") and (has("frequency") | not))'
}

@test "with perf denied: the kernel's accounting, and one line on the cause" {
    put proc/sys/kernel/perf_event_paranoid 3
    plan FAKE_ERROR=13
    holds '[.events[].source] == ["rusage", "rusage", "rusage"] and .dropped == {} and .access == 0
        and (.advice | contains("perf_event_paranoid=3"))'
    plan FAKE_ERROR=1 PMC_EVENTS=major-faults,faults:u,cycles
    holds '.names == ["major-faults"] and (.advice | contains("seccomp"))
        and (.dropped | keys) == ["cycles", "faults:u"] and all(.dropped[]; contains("seccomp"))'
}

@test "PMC_SOURCE=rusage and PMC_EVENTS=none never call perf" {
    for events in "$SOFTWARE_EVENTS" none; do
        PMC_SOURCE=rusage PMC_EVENTS=$events strace -o trace "$BUILD/unit/show_plan" >report.json
        holds '.access == 0 and .advice == "" and all(.events[] | values; .source == "rusage")'
        run -1 grep perf_event_open trace
    done
}

@test "perf's spellings give perf's encodings" {
    core_pmu cpu 4 events/mem-loads=event=0xcd,umask=0x1,ldlat=3
    pmu msr 9 format/event=config:0-63 events/aperf=event=0x01
    put sys/kernel/tracing/events/sched/sched_switch/id 300
    plan FAKE_COUNTERS=32 PMC_EVENTS='CPU-Cycles:u r01c2;cpu/event=0x1a0, umask=30,inv/k,cpu/mem-loads/
        cpu/r3c,name=mine/,msr/aperf/,aperf,LLC-store-misses,sched:sched_switch,mem:0x1000/8:w:u,cycles:uk'
    holds '[.events[] | [.name, .code, .scope]] == [["CPU-Cycles:u", "0:0", "user"],
        ["r01c2", "4:1c2", "all"], ["cpu/event=0x1a0, umask=30,inv/k", "4:100801ea0", "kernel"],
        ["cpu/mem-loads/", "4:1cd", "all"], ["mine", "4:3c", "all"], ["msr/aperf/", "9:1", "all"],
        ["aperf", "9:1", "all"], ["LLC-store-misses", "3:10102", "all"],
        ["sched:sched_switch", "2:12c", "all"], ["mem:0x1000/8:w:u", "5:0", "user"],
        ["cycles:uk", "0:0", "all"]] and event("cpu/mem-loads/").config1 == "3"'
}

@test "vendors' names come from libpfm4, which only they load" {
    x86_cpu GenuineIntel 6 0x3c
    plan FAKE_COUNTERS=4 LIBPFM_FORCE_PMU=hsw \
        PMC_EVENTS=UOPS_ISSUED:ANY:u,br_misp_retired.near_taken,UOPS_ISSUED:NONE,UOPS_ISUED:ANY,read
    holds '[.events[] | [.code, .scope]] == [["4:10e", "user"], ["4:20c5", "all"]]
        and (.dropped["UOPS_ISSUED:NONE"] | contains("libpfm4 says"))
        and (.dropped["UOPS_ISUED:ANY"] | contains("UOPS_ISSUED:ANY")) and (.dropped | has("read"))'
    x86_cpu AuthenticAMD 0x1a 2
    plan FAKE_COUNTERS=6 LD_DEBUG=files PMC_EVENTS=default,r01c2,cache,topdown,PAPI_VEC_DP 2>loaded
    grep -q libc.so loaded
    run -1 grep libpfm loaded
}

@test "what cannot be counted is dropped with its cause, and the rest stays" {
    core_pmu cpu 4
    pmu power 11 cpumask=0 events/energy-pkg=event=2 format/event=config:0-7
    pmu intel_pt 8
    pmu software 1
    plan FAKE_COUNTERS=4 PMC_EVENTS='cylces,context_switches,cahce,PAPI_TOT_IN,cycles:x,cycles:h,cs
        power/energy-pkg/,intel_pt/a/,pwoer/a/,cpu/evnet=1/,cpu/umask=256/,cpu/event=x/,cpu//
        mem:xyz,sched:sched_switch,software/config=9/,PAPI_DP_OPS,flops,cpu/event=1'
    holds 'def says($name; $text): .dropped[$name] | contains($text); .names == ["cs"]
        and says("cylces"; "\u0027cycles\u0027?") and says("context_switches"; "context-switches")
        and says("cahce"; "cache") and says("PAPI_TOT_IN"; "PAPI_TOT_INS")
        and says("cycles:x"; "modifier") and says("cycles:h"; "neither")
        and says("power/energy-pkg/"; "not for a thread") and says("intel_pt/a/"; "does not count")
        and says("pwoer/a/"; "power") and says("cpu/evnet=1/"; "\u0027event\u0027?")
        and says("cpu/umask=256/"; "does not fit") and says("cpu/event=x/"; "needs a number")
        and says("cpu//"; "between the slashes") and says("mem:xyz"; "mem:0xADDRESS")
        and says("sched:sched_switch"; "mount") and says("software/config=9/"; "counts nothing")
        and says("PAPI_DP_OPS"; "not defined for this CPU") and says("flops"; "not defined")
        and says("cpu/event=1"; "pmu/terms/")'
}

@test "tracepoints take globs, and share a group with other software events" {
    for name in sched/a sched/b irq/c; do put "sys/kernel/tracing/events/$name/id" 7; done
    put sys/kernel/tracing/events/sched/enable 0
    plan PMC_EVENTS='sched:*,alignment-faults,irq:c,irq:d,net:*'
    holds '(.groups | map(sort)) == [["alignment-faults", "irq:c", "sched:a", "sched:b"]]
        and (.dropped["irq:d"] | contains("irq:c")) and (.dropped["net:*"] | contains("no tracepoint"))'
}

@test "a breakpoint beyond the debug registers is dropped" {
    plan PMC_EVENTS="$(seq -s, -f 'mem:%.0f' 8 8 40),cs"
    holds '.groups == [["mem:8", "mem:16", "mem:24", "mem:32"]] and .names[-1] == "cs"
        and (.dropped["mem:40"] | contains("debug registers"))'
}

@test "groups are as few as fit, with braces and each metric's events together" {
    put my.ini '[metrics]\nm = r1 / r8'
    plan FAKE_COUNTERS=3 PMC_CONFIG=my.ini PMC_EVENTS='r1,cycles,r2,{r3,r4,cs,r5}:u,r6,instructions,r8'
    holds 'def together($names): any(.groups[]; $names - . == []); (.groups | length) == 3
        and together(["r3:u", "r4:u", "r5:u"]) and together(["r1", "r8"])
        and together(["cycles", "instructions"]) and .warnings == []'
    plan FAKE_COUNTERS=2 PMC_EVENTS='{r1,r2,r3},{r4'
    holds '.groups == [["r1", "r2"], ["r3", "r4"]] and warned("r3 does not fit") and warned("has no }")'
}

@test "a group that would open but never run is split" {
    plan FAKE_COUNTERS=4 FAKE_HELD=1
    holds '.groups == [["cycles", "instructions"], ["branches", "branch-misses"]]'
}

@test "any number of events works" {
    plan FAKE_COUNTERS=4 PMC_EVENTS="$(seq -s, -f 'r%.0f' 2000),r1"
    holds '(.names | length) == 2000 and (.groups | length) == 500 and .dropped == {}'
}

@test "Intel's top-down shares follow slots, in a group of their own" {
    x86_cpu GenuineIntel 6 0x6a
    core_pmu cpu 4 events/slots=event=0,umask=4 events/topdown-retiring=event=0,umask=0x80 \
        events/topdown-be-bound=event=0,umask=0x83
    plan FAKE_COUNTERS=4 PMC_EVENTS=cycles,topdown-retiring,instructions,cpu/topdown-be-bound/,slots
    holds '.groups == [["cycles", "instructions"], ["slots", "topdown-retiring", "cpu/topdown-be-bound/"]]'
}

@test "a hybrid CPU counts on both types of core, each with its own code" {
    hybrid
    plan FAKE_COUNTERS=6 PMC_EVENTS=instructions,PAPI_TLB_IM,cpu/event=0x3c/,cpu_atom/event=0x71/,l1d-mpki
    holds '[.events[] | [.code, .second]][:3] ==
            [["0:400000001", "0:a00000001"], ["4:e11", "10:e85"], ["4:3c", "10:3c"]]
        and .events[3].code == "10:71" and (.groups | map(length)) == [3, 1]
        and warned("only while a thread is on cpu_atom")
        and (.dropped["l1d-mpki"] | contains("different types of core"))'
}

@test "a generic event may be given for one type of core" {
    hybrid
    plan FAKE_COUNTERS=4 PMC_EVENTS=cpu_core/cycles/u,cpu_core/instructions/u,cpu/r1,name=x/,cpu/r2,name=x/
    holds '[.events[].code] == ["0:400000000", "0:400000001", "4:1"]
        and .metrics.ipc == "\"cpu_core/instructions/u\" / \"cpu_core/cycles/u\""
        and (.dropped["cpu/r2,name=x/"] | contains("already has that name"))'
    plan FAKE_COUNTERS=4 PMC_EVENTS=cpu_core/cycles/,task-clock,instructions
    holds '(.metrics | keys) == ["cpus-utilized"]'
}

@test "a group for the other type of core leaves the watchdog a counter" {
    hybrid
    plan FAKE_COUNTERS=3 PMC_EVENTS=cpu_atom/r1/,cpu_atom/r2/,cpu_atom/r3/
    holds '(.groups | map(length)) == [2, 1]'
}

@test "CPUs that libpfm4 does not know get every set" {
    all=ipc,branch,cache,tlb,flops,topdown,os,PAPI_DP_OPS,PAPI_L3_TCM,PAPI_TLB_DM
    complete='.dropped == {} and (["ipc", "branch-mpki", "l2-miss-rate", "dtlb-mpki", "gflops",
        "retiring", "backend-bound", "PAPI_DP_OPS"] - (.metrics | keys)) == []'
    x86_cpu AuthenticAMD 0x1a 2
    plan FAKE_COUNTERS=6 PMC_EVENTS=$all
    holds "$complete"' and .metrics.retiring == "100 * ex_ret_ops / (8 * cycles)"
        and event("de_no_dispatch_per_slot.backend_stalls").code == "4:100001ea0"'
    hybrid
    plan FAKE_COUNTERS=8 PMC_EVENTS=$all
    holds "$complete"' and (.warnings | length) == 1'
}

@test "Skylake's slots depend on whether SMT is on" {
    x86_cpu GenuineIntel 6 0x55
    plan FAKE_COUNTERS=4 PMC_EVENTS=retiring
    holds '.metrics.retiring | endswith("(4 * cycles)")'
    put sys/devices/system/cpu/smt/active 1
    plan FAKE_COUNTERS=4 PMC_EVENTS=retiring
    holds '.metrics.retiring | contains("one_thread_active")'
}

@test "a set that a machine cannot count is dropped as one" {
    plan PMC_EVENTS=cache,ipc,cs
    holds '(.dropped | keys) == ["cache", "ipc"] and all(.dropped[]; contains("no PMU"))'
}

@test "modifiers reach a set's events and its formulas" {
    plan FAKE_COUNTERS=8 PMC_EVENTS=ipc:u,ipc:k
    holds '.names == ["cycles:u", "instructions:u", "cycles:k", "instructions:k"]
        and .metrics["cpi:u"] == "\"cycles:u\" / \"instructions:u\""
        and .metrics["ipc:k"] == "instructions:k / cycles:k"'
}

@test "the user's sets nest, shadow and may be circular; metrics use metrics" {
    put my.ini '[sets]\na = cs, b\nb = a2, faults\na2 = b2\nb2 = b\nipc = ipc, cpu-clock
[metrics]\nhalf = minor-faults / 2\nquarter = half / 2\nloop = 1 + loop\ncpus-utilized = 1'
    plan FAKE_COUNTERS=4 PMC_CONFIG=my.ini PMC_EVENTS=a,ipc,quarter
    holds '.names == ["cs", "faults", "cycles", "instructions", "cpu-clock", "minor-faults"]
        and .metrics.quarter == "(minor-faults / 2) / 2" and .metrics["cpus-utilized"] == "1"
        and warned("\u0027loop\u0027 is left out: it refers to itself")
        and (.dropped.b | contains("contains itself"))'
}

@test "a formula may use an event's other name, and a misspelt one is pointed out" {
    put my.ini '[metrics]\nalias = faults / cycles\nslip = page-fautls / 2\nabsent = branches / r01'
    plan FAKE_COUNTERS=4 PMC_CONFIG=my.ini PMC_EVENTS=page-faults,PAPI_TOT_CYC,r02,duration_time
    holds '.metrics.alias == "page-faults / PAPI_TOT_CYC" and (.warnings | length) == 1
        and warned("my.ini:3") and warned("did you mean \u0027page-faults")
        and (.dropped.duration_time | contains("wall time"))'
}

@test "formulas" {
    unit formulas
}

@test "each CPU's definitions match libpfm4's encodings, and its formulas give known values" {
    LIBPFM_ENCODE_INACTIVE=1 unit definitions
}

@test "on this machine, no probe stays open and the default path reads next to nothing" {
    strace -o trace "$BUILD/unit/show_plan" >/dev/null
    opened=$(grep -cE '^(perf_event_open|openat)\(.* = [0-9]+$' trace)
    [[ $(grep -c '^close(' trace) == "$opened" ]]
    [[ $(uname -m) != x86_64 ]] || (($(grep -c '"/sys/' trace) <= 3))
    run -1 grep -E 'libpfm|cpuinfo' trace
}

@test "on this machine, tracepoints and software events count in one group" {
    need_root
    in_tracefs() { unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing && "$@"' - "$@"; }
    in_tracefs perf stat -e syscalls:sys_enter_write true 2>/dev/null || skip "needs tracefs"
    in_tracefs env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json \
        PMC_EVENTS='alignment-faults,syscalls:sys_enter_write:u,sched:sched_switch:u' \
        dd if=/dev/zero of=/dev/null count=100 status=none
    holds '.counts["syscalls:sys_enter_write:u"] == 100 and .dropped[0].name == "sched:sched_switch:u"'
}
