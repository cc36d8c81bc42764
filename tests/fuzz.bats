#!/usr/bin/env bats
# libFuzzer on our parsers, under ASan and UBSan. FUZZ_SECONDS sets the time for each.
load helpers
load plan

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local options=(-g -D_GNU_SOURCE -I"$ROOT/preload" -I"$ROOT" -fno-sanitize-recover=all)
    printf '%s\n' "$ROOT"/preload/{events,settings}/*.c "$ROOT"/preload/base/{out,sys,table,warnings}.c \
        "$ROOT"/tests/{fuzz/*,programs/events/fake_kernel}.c |
        xargs -P "$(nproc)" -n 8 clang "${options[@]}" -fsanitize=fuzzer-no-link,address,undefined \
            -fno-sanitize-coverage=trace-cmp -c
    mkdir targets
    mv event_list.o formula.o settings_file.o targets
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
    clang -fsanitize=fuzzer,address,undefined "$BATS_FILE_TMPDIR"/{targets/"$1",*}.o -linih -o fuzzer
    for ((i = 2; i <= $#; i++)); do put "seeds/$i" "${!i}"; done
    FAKE_ROOT=$PWD FAKE_COUNTERS=4 PMC_CONFIG=input.ini ./fuzzer -seed=1 -max_len=400 \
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

@test "formulas" {
    fuzz formula '-(a-b + 1.5e3) / max("a:u", p/e=1/) * calls - wall_ns'
}
