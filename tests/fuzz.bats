#!/usr/bin/env bats
# libFuzzer on our parsers, under ASan and UBSan. FUZZ_SECONDS sets the time for each.
load helpers
load plan

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local options=(-g -D_GNU_SOURCE -DPMC_VERSION='""' -I"$ROOT"{,/preload,/cli} -fno-sanitize-recover=all)
    printf '%s\n' "$ROOT"/preload/{events,settings}/*.c "$ROOT"/preload/base/{histogram,out,sys,table,warnings}.c \
        "$ROOT"/preload/report/{escape,stats,tree,writer}.c "$ROOT"/cli/{cli,read/*}.c \
        "$ROOT"/tests/{fuzz/*,programs/events/fake_kernel}.c |
        xargs -P "$(nproc)" -n 8 clang "${options[@]}" -fsanitize=fuzzer-no-link,address,undefined \
            -fno-sanitize-coverage=trace-cmp -c
    mkdir targets
    mv event_list.o formula.o report_file.o settings_file.o targets
}

setup() {
    common_setup
    core=(format/event=config:0-7 format/umask=config:8-15 events/slots=umask=4
        events/topdown-retiring=umask=0x80)
    pmu cpu_core 4 "${core[@]}"
    pmu cpu_atom 10 "${core[@]}"
    put proc/cpuinfo 'vendor_id : GenuineIntel\ncpu family : 6\nmodel : 151'
    put sys/kernel/tracing/events/sched/a/id 7
}

# fuzz TARGET SEED...
fuzz() {
    clang -fsanitize=fuzzer,address,undefined "$BATS_FILE_TMPDIR"/{targets/"$1",*}.o -linih -ljansson -o fuzzer
    for ((i = 2; i <= $#; i++)); do put "seeds/$i" "${!i}"; done
    FAKE_ROOT=$PWD FAKE_COUNTERS=4 PMC_CONFIG=input.ini ./fuzzer -seed=1 -max_len=600 -close_fd_mask=2 \
        -max_total_time="${FUZZ_SECONDS:-2}" -timeout=60 -verbosity=0 -print_final_stats=1 seeds
}

@test "settings files" {
    fuzz settings_file "$(<"$ROOT/config/example.ini")" \
        'events = a,\\\n  "b" ; c\r\ninterval=1.5s\nfunctions=f<a,b>,operator<<\nmarkers: papi' \
        'events=a:u,m\n[sets]\na={cs,b}\nb=r1\n[metrics]\nm=n/cs|x|%\nn=min(r2,1)'
}

@test "event lists" {
    fuzz event_list '{cycles,r1c2}:u,cs' 'cpu/event=0x3c,umask=1,name=x/k' 'mem:0x10/8:rw' \
        'sched:*' 'ipc:u,default' topdown-retiring PAPI_TLB_DM
}

@test "report files" {
    fuzz report_file '[1.5,2e3,"\\u00e9",{"a":null},9223372036854775807]' '{"schema":1,"run":7,
        "process":{"pid":1,"command":["a"]},"events":[{"name":"e","running":0.5}],"metrics":{"ipc":1},
        "counts":{"e":1},"regions":[{"path":["a","b"],"calls":2,"wall_ns":{"total":3,"mean":1.5,
        "histogram":[[1,1],[2,1]]}}],"threads":[{"tid":1,"running":{"e":1},"regions":[{"path":["a"],
        "counts":{"e":{"total":1,"min":0,"max":1,"p50":0,"p99":1,"samples":2}}}]}]}'
}

@test "formulas" {
    fuzz formula '-(a-b + 1.5e3) / max("a:u", p/e=1/) * calls - wall_ns'
}
