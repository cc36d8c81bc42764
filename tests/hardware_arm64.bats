#!/usr/bin/env bats
# Hardware counters on a real kernel driver: the emulated arm64 machine, whose counts are exact.
# There an instruction takes two cycles and two nanoseconds.
# shellcheck disable=SC2016 # the guest expands the scripts, and jq the conditions
load helpers
load arm64

PAIR=cycles:u,instructions:u
# Only cycles (event 0x11) and instructions (event 8) count there, so these are spellings of them.
TWELVE=instructions:u,r8:u,r08:u,r008:u,r0008:u,r00008:u,r000008:u,r0000008:u,r00000008:u
TWELVE+=,cycles:u,r11:u,r011:u

# exact(n): every call of the region saw its loop of 2n instructions, and at most 10 more.
EXACT='def exact($n): .counts["instructions:u"] | .min >= 2 * $n and .max <= 2 * $n + 10;
    def all_exact: (.regions | length > 0) and all(.regions[]; exact(.path[0] | tonumber));'

# loop_case NAME SETTINGS ARGUMENTS [USER]
loop_case() {
    arm64_case "$1" "measure $2 \$BIN/hardware/loop $3" "${4:-root}"
}

# syscalls_case NAME SETTINGS USER [NUMBER]: print how many system calls, or how many of that
# number, a run with 1,000 pairs makes, then one with 3,000.
syscalls_case() {
    arm64_case "$1" "
        tracing=/sys/kernel/tracing
        [ -e \$tracing/trace ] || mount -t tracefs tracefs \$tracing
        echo 1 >\$tracing/events/raw_syscalls/sys_enter/enable
        for pairs in 1000 3000; do
            : >\$tracing/trace
            echo 1 >\$tracing/tracing_on
            su $3 -c \"LD_PRELOAD=\$LIB PMC_OUTPUT=report.json $2 \$BIN/hardware/loop pairs \$pairs\" >/dev/null
            echo 0 >\$tracing/tracing_on
            grep -c ' loop-.* NR ${4:+$4 }' \$tracing/trace
        done
        echo 0 >\$tracing/events/raw_syscalls/sys_enter/enable"
}

setup_file() {
    arm64_prepare || return 0
    arm64_program hardware/loop
    local user sizes='sizes 40 0 1 2 10 1000 100000'
    for user in root nobody; do
        loop_case "sizes-$user" PMC_EVENTS=$PAIR "$sizes" $user
        loop_case "mixed-$user" "PMC_EVENTS=$SOFTWARE_EVENTS,$PAIR" "$sizes" $user
        loop_case "threads-$user" "PMC_EVENTS=$SOFTWARE_EVENTS,$PAIR" 'threads 4 3000000' $user
        loop_case "cost-$user" PMC_EVENTS=cycles,instructions 'pairs 10000' $user
    done
    loop_case twelve PMC_EVENTS=$TWELVE 'sizes 1 100000000' nobody
    loop_case pestered "PMC_EVENTS=$SOFTWARE_EVENTS,$PAIR" 'pestered 20000 10'
    loop_case brief PMC_EVENTS=$TWELVE 'brief 200 100000' nobody
    loop_case wrap PMC_EVENTS=$PAIR 'sizes 12 100000000'
    loop_case nest PMC_EVENTS=$PAIR 'nest 1000 50'
    loop_case nest-mixed "PMC_EVENTS=$SOFTWARE_EVENTS,$PAIR" 'nest 1000 50'
    loop_case live PMC_EVENTS=instructions:u,cycles:u 'live 100 100000'
    loop_case tiny PMC_EVENTS=$TWELVE 'sizes 1000000 10'
    loop_case tiny-once PMC_EVENTS=$TWELVE 'sizes 1 10'
    loop_case by-syscall "PMC_READ=syscall PMC_EVENTS=$PAIR" "$sizes"
    syscalls_case default-root '' root
    syscalls_case default-nobody '' nobody
    arm64_case switch-off 'echo 0 >/proc/sys/kernel/perf_user_access'
    loop_case switched-off PMC_EVENTS=$PAIR "$sizes"
    syscalls_case switched-off-calls PMC_EVENTS=$PAIR root 63 # read
    arm64_boot
}

@test "a loop of 2n instructions reads 2n to 2n+10 in every call, and cycles are not mixed up with them" {
    for name in {sizes,mixed}-{root,nobody}; do
        arm64_result "$name"
        holds "$EXACT all_exact"
        holds 'region("100000").counts["cycles:u"] | .min >= 400000 and .max <= 400020'
    done
}

@test "it is exact in every thread, through preemption and sleep" {
    for user in root nobody; do
        arm64_result "threads-$user"
        holds "$EXACT"'[.threads[] | select(.regions != []) | region("loop")] | length == 4 and
            all(exact(3000000) and .counts["context-switches"].total > 0)'
        holds 'region("sleep").counts | .["context-switches"].min > 0 and .["instructions:u"].max < 1500'
    done
}

@test "it is exact when hundreds of switches land inside the markers" {
    arm64_result pestered
    holds "$EXACT"'region("outer/loop") | exact(10)'
    holds 'region("outer").counts | .["context-switches"].self > 100 and
        .["instructions:u"].self <= 5 * 20000'
}

# The kernel starts a counter at -2^31, so instructions wrap once here, and cycles pass 2^32.
@test "it is exact for n = 1e8 while the 32-bit counters wrap" {
    arm64_result wrap
    holds "$EXACT all_exact"
    holds 'region("100000000").counts["cycles:u"] | .total > pow(2; 32) and .max <= 4e8 + 20'
    holds '.counts["instructions:u"] / 2.4e9 | . > 1 and . < 1.001'
}

@test "the markers of a thousand children are taken out of their parent" {
    for name in nest nest-mixed; do
        arm64_result "$name"
        holds "$EXACT"'region("outer/inner") | exact(50)'
        holds 'def of($path): region($path).counts["instructions:u"];
            (of("outer").total - of("plain").total | . >= -1000 and . <= 10000) and
            of("outer").self == of("outer").total - of("outer/inner").total'
    done
}

@test "pmc_read sees the loop and little else" {
    arm64_result live
    read -r least most <<<"$output"
    ((least >= 200000 && most <= 200010))
}

@test "an empty pair with cycles and instructions executes at most 400 instructions, kernel included" {
    for user in root nobody; do
        arm64_result "cost-$user"
        echo "# a pair: $((output / 2)) instructions as $user" >&3
        ((output / 2 <= 400))
        holds 'region("empty").calls == 10000 and .counts.instructions > 1e6'
    done
}

@test "pairs with the default events make no system call" {
    for user in root nobody; do
        arm64_result "default-$user"
        holds '[.events[].name] | contains(["task-clock", "page-faults", "cycles", "instructions"])'
        read -r -d '' fewer more <<<"$output" || true
        ((fewer > 0 && more - fewer < 20))
    done
}

@test "with user-space reads off, a marker is one read() a group and still exact" {
    for name in by-syscall switched-off; do
        arm64_result "$name"
        holds "$EXACT all_exact"
    done
    arm64_result switched-off-calls
    read -r -d '' fewer more <<<"$output" || true
    ((more - fewer > 3980 && more - fewer < 4020))
}

@test "12 events on 6 counters are within 1% over 2e8 instructions, and marked as estimates" {
    arm64_result twelve
    holds '.events | length == 12 and all(.running > 0.2 and .running < 0.8)'
    holds 'def error: .value / (if .key | test("cycles|11") then 4e8 else 2e8 end) - 1 | fabs;
        [.counts, (region("100000000").counts | map_values(.total)) | to_entries[] | error] |
        length == 24 and max < 0.01'
}

@test "a million tiny multiplexed regions have no negative or wrapped value" {
    arm64_result tiny
    holds 'region("10") | .calls == 1000000 and
        all(.counts[]; .min >= 20 and .p99 <= 60 and .max < 2000 and .self == .total)'
    # Totals are scaled by time, and some of these tiny regions hold a whole timer interrupt.
    holds '[region("10").counts | to_entries[] | .value.total / (if .key | test("cycles|11") then 2e6 else 1e6 end)] |
        length == 12 and min >= 20 and max <= 50'
}

@test "a region during which a group never ran has null for it" {
    arm64_result tiny-once
    holds '[region("10").counts[] | .total?] | any(. == null) and any(. != null) and all(. != 0)'
}

@test "short threads whose group never had its turn are estimated in their region's sum" {
    arm64_result brief
    holds 'any(.threads[].regions[].counts[]; .total == null)'
    holds 'region("loop") | .calls == 201 and all(.counts | to_entries[] | select(.key | test("8|instr"));
        .value.total / (4 * 2e7) - 1 | fabs < 0.02)'
}
