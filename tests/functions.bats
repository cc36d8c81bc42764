# PMC_FUNCTIONS and PMC_MARKERS=openmp.
# shellcheck disable=SC2016,SC2030,SC2031 # cases expand $BIN; checks read their own test's $output
load helpers
load arm64

# The cases that run both here and on the emulated arm64 machine. check_NAME judges each.
declare -gA CASES=(
    [nesting]='PMC_FUNCTIONS=faulting,leaf $BIN/functions/calls nesting'
    [arguments]='"PMC_FUNCTIONS=pass_*" $BIN/functions/calls arguments'
    [recursion]='PMC_FUNCTIONS=recurse $BIN/functions/calls recursion'
    [tail_calls]='PMC_FUNCTIONS=is_even,is_odd,leaf $BIN/functions/calls tail-calls'
    [jumps]='PMC_FUNCTIONS=jump_outer,jump_inner,leaf $BIN/functions/calls jumps'
    [thread_exits]='PMC_FUNCTIONS=exiting,recurse $BIN/functions/calls thread-exits'
    [forks]='PMC_FUNCTIONS=forking,leaf $BIN/functions/calls forks'
    [coroutines]='PMC_FUNCTIONS=yielding $BIN/functions/calls coroutines'
    [signals]='PMC_FUNCTIONS=recurse,pass_integers $BIN/functions/calls signals'
    [libc]='PMC_FUNCTIONS=malloc,free,memcpy,strlen,syscall $BIN/functions/calls libc'
    [machine]='"PMC_FUNCTIONS=odd_*,hopeless_*,keeps_registers" $BIN/functions/machine'
    [exceptions]='PMC_FUNCTIONS=catcher,passer,tail_caller,thrower $BIN/functions/cplusplus'
    [loading]='PMC_FUNCTIONS=plugin_work,plugin_inner,plugin_chosen,plugin_cloned $BIN/functions/loader 3 plugin'
    [jump_to_dlopen]='PMC_FUNCTIONS=load,dlopen $BIN/functions/loader 1 plugin'
    [openmp]='PMC_MARKERS=openmp $BIN/functions/parallel'
)

build_programs() {
    "$1" functions/calls -lm
    "$1" functions/machine
    "$1" functions/cplusplus "${@:2}"
    "$1" functions/plugin -shared -fPIC -fno-plt -Wl,-z,now
    "$1" functions/loader -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
    "$1" functions/parallel -fopenmp
}

setup_file() {
    CC=gcc CXX=g++ build_programs program
    arm64_prepare || return 0
    build_programs arm64_program -mbranch-protection=standard
    for name in "${!CASES[@]}"; do
        arm64_case "$name" "measure ${CASES[$name]}"
    done
    arm64_case exact 'measure PMC_EVENTS=instructions:u PMC_FUNCTIONS=keeps_registers,odd_loop $BIN/functions/machine'
    # This CPU has SVE, pointer authentication and branch target identification.
    PMU_VM_CPU=max,pauth-impdef=on arm64_boot
}

setup() {
    common_setup
}

# calls PATH=COUNT...: these are all the regions, and their calls.
calls() {
    local expected
    expected=$(printf '%s\n' "$@" | jq -Rn '[inputs | capture("(?<key>.*)=(?<value>[0-9]+)$")] | from_entries')
    holds "[.regions[] | {key: .path | join(\"/\"), value: .calls | tostring}] | from_entries == $expected"
}

# dropped NAME PART_OF_REASON
dropped() {
    holds "any(.dropped[]; .name == \"$1\" and (.reason | contains(\"$2\")))"
}

undisturbed() {
    holds '.warnings == [] and .dropped == []'
}

on_host() {
    become_unprivileged
    output=$(eval "measure PMC_EVENTS=$SOFTWARE_EVENTS ${CASES[$1]}")
    "check_$1"
}

check_nesting() {
    calls marked=3 marked/faulting=3 marked/faulting/leaf=3 leaf=1
    holds 'region("marked/faulting").counts["page-faults"] | .min == 100 and .max < 110'
    holds 'region("marked/faulting/leaf").counts["page-faults"].total == 0'
}

@test "a static function is a region, nested with markers and other functions" {
    on_host nesting
    undisturbed
}

check_arguments() {
    calls pass_{integers,variadic,long_double,struct,pair,errno}=100
}

@test "arguments, results, errno and floating-point flags pass untouched" {
    on_host arguments
}

check_recursion() {
    calls recurse=140000
    holds 'region("recurse").wall_ns.total <= .process.wall_ns'
}

@test "deep recursion counts every call, and no time twice" {
    on_host recursion
    undisturbed
}

check_tail_calls() {
    holds '[.regions[] | select(.path[-1] == "is_even").calls] | add == 100001'
    holds '[.regions[] | select(.path[-1] == "is_odd").calls] | add == 100000'
    holds 'region("leaf").calls == 1'
}

@test "an endless chain of tail calls counts each once" {
    on_host tail_calls
    undisturbed
}

check_jumps() {
    calls jump_outer=10 jump_outer/jump_inner=10 leaf=1
    holds 'region("jump_outer").counts["page-faults"].total < 100'
}

@test "longjmp ends the regions that it leaves, also from a signal's own stack" {
    on_host jumps
    undisturbed
}

check_thread_exits() {
    calls exiting=200 exiting/recurse=10000
}

@test "pthread_exit ends the regions, and a thread's memory is freed" {
    on_host thread_exits
    undisturbed
    # The reports' rows grow in both runs; a leak would add at least a page for each of 200 threads.
    hooked=$output
    run -0 measure PMC_EVENTS="$SOFTWARE_EVENTS" PMC_FUNCTIONS=exiting "$BIN/functions/calls" thread-exits
    ((hooked - output < 150))
    undisturbed
}

check_forks() {
    calls forking=1 forking/leaf=1
    holds 'region("forking/leaf").calls == 1 and region("leaf").calls == 1' report.*.json
}

@test "a forked child returns from a hooked function and goes on measuring" {
    on_host forks
}

@test "hooked functions that run within fork, before the library's handler, count in the right process" {
    echo '#include <pthread.h>
        int early_calls;
        void early(void) { early_calls++; }
        __attribute__((constructor)) void start(void) { pthread_atfork(early, early, early); }' >early.c
    gcc -shared -fPIC early.c -o early.so
    measure LD_PRELOAD="$LIB:./early.so" PMC_FUNCTIONS=forking,fork,_Fork,early "$BIN/functions/calls" forks
    calls forking=1 forking/fork=1 forking/fork/{_Fork=1,early=2}
    holds '.warnings == [] and region("forking/fork/early").calls == 1' report.*.json
}

check_coroutines() {
    calls yielding=20
}

@test "coroutines return out of order and on other threads" {
    on_host coroutines
}

check_signals() {
    holds "region(\"pass_integers\").calls == ${output% *}"
    holds "([.regions[] | select(.path[-1] == \"recurse\").calls] | add) as \$calls |
        \$calls == ${output#* } or (\$calls < ${output#* } and warned(\"such calls were left out\"))"
}

@test "signal handlers call hooked functions at any moment" {
    on_host signals
}

check_libc() {
    calls libc=1 libc/{malloc,free,memcpy,strlen}=1000
}

@test "libc's IFUNCs and allocator count the program's calls, not the library's" {
    on_host libc
}

check_machine() {
    holds "[.regions[] | select(.path[0] | startswith(\"odd_\")).calls] == [range(${output% *} + 1) | 1]"
    holds 'region("keeps_registers").calls >= 100'
    dropped hopeless_loop 'leads back into its first instructions'
    dropped hopeless_shared 'another function jumps into'
}

@test "awkward first instructions are moved or refused, and every register survives" {
    on_host machine
}

@test "nothing that runs before the vector registers are saved uses one, or calls libc" {
    objdump -d --no-show-raw-insn "$LIB" | awk '
        function walk(name, list, i) {
            if (seen[name]++ || name ~ /^(thunk_call$|markers($|\.)|__stack_chk_fail)/) return
            if (!(name in code) || name in vectors) { print "reaches", name; failed = 1 }
            for (i = split(callees[name], list); i; i--) walk(list[i])
        }
        /^[0-9a-f]+ <.*>:$/ { code[name = substr($2, 2, length($2) - 3)] }
        /%([xyz]mm|k[0-7])|[ \t{][qvzds][0-9]+[,.]/ { vectors[name] }
        $2 ~ /^(call|j[a-z]+|bl?|b\..*|[ct]bn?z)$/ && match($0, /<[^+>]*/) {
            callees[name] = callees[name] " " substr($0, RSTART + 1, RLENGTH - 1)
        }
        END {
            walk("thunk_enter"); walk("thunk_leave")
            if (seen["calls_enter"]) { walk("marker_function_begin"); walk("marker_function_end") }
            exit failed
        }'
}

check_exceptions() {
    local outer='catcher(int)' middle='catcher(int)/passer(int)'
    calls "$outer=10" "$middle=10" "$middle/tail_caller(int)=10" "$middle/tail_caller(int)/thrower(int)=10"
    holds "region(\"$middle\").counts[\"page-faults\"].total < 100"
}

@test "exceptions pass through, run destructors and end the regions" {
    on_host exceptions
    undisturbed
}

@test "exceptions pass through with LLVM's libunwind and with nongnu libunwind" {
    g++ -O2 -c "$ROOT/tests/programs/functions/cplusplus.cpp"
    for unwinder in libunwind.so.1 libunwind.so.8; do
        g++ cplusplus.o -Wl,--no-as-needed -l:$unwinder -o unwinding
        measure PMC_FUNCTIONS=catcher,passer,tail_caller,thrower ./unwinding
        check_exceptions
    done
}

check_loading() {
    calls plugin_work=6 plugin_work/plugin_{inner,cloned}=6 plugin_chosen=3
}

@test "a library found by the caller's RUNPATH is hooked before its constructor, at each load" {
    on_host loading
    undisturbed
    few=$output
    run -0 measure PMC_EVENTS="$SOFTWARE_EVENTS" PMC_FUNCTIONS=plugin_work "$BIN/functions/loader" 200 plugin
    calls plugin_work=400
    ((output < few + 20))
}

check_jump_to_dlopen() {
    calls load=1
    holds 'warned("ends with a jump to dlopen")'
}

@test "dlopen sees its real caller when a hooked function jumps to it" {
    on_host jump_to_dlopen
}

check_openmp() {
    holds '[.regions[] | [(.path[0] | split(" [omp ")[0]), .calls]] | sort ==
        [["two_loops", 3], ["two_loops", 3], ["uneven", 12]]'
    holds '[.threads[].regions[] | select(.path[0] | startswith("uneven")).counts["page-faults"].min] |
        sort == [0, 200, 400]'
}

@test "each OpenMP construct is a region on every worker, and shows imbalance: libgomp" {
    on_host openmp
    undisturbed
}

@test "all those cases hold on arm64" {
    for name in "${!CASES[@]}"; do
        echo "case $name"
        arm64_result "$name"
        "check_$name"
    done
}

@test "on arm64, a hooked function's instructions are counted without the thunk's" {
    arm64_result exact
    holds 'region("keeps_registers").counts["instructions:u"] | .min >= 0 and .max <= 10'
    holds 'region("odd_loop").counts["instructions:u"].total | . >= 112 and . <= 122' # 37 x 3 + 1
}

@test "OpenMP with LLVM's libomp, with and without debug information" {
    for flags in -g -g0; do
        clang -O2 "$flags" -D_GNU_SOURCE -fopenmp "$ROOT/tests/programs/functions/parallel.c" -o parallel
        measure PMC_MARKERS=openmp ./parallel
        check_openmp
    done
    measure LD_PRELOAD="$LIB:libomp.so.5" PMC_MARKERS=openmp "$BIN/functions/parallel" # gcc's calls
    check_openmp
}

@test "a clang construct is named after its function, also if that ends with a jump to the runtime" {
    echo '__attribute__((noinline)) void last(void) { _Pragma("omp parallel") __asm__ volatile(""); }
        int main(void) { last(); }' >last.c
    clang -O2 -fopenmp last.c -o last
    measure OMP_NUM_THREADS=2 PMC_MARKERS=openmp ./last
    calls 'last [omp 0]=2'
}

@test "OpenMP in a library that is loaded with RTLD_LOCAL" {
    gcc -O2 -D_GNU_SOURCE -fopenmp -shared -fPIC "$ROOT/tests/programs/functions/parallel.c" -o parallel.so
    script='import ctypes; ctypes.CDLL("./parallel.so").main()'
    measure PMC_MARKERS=openmp /usr/bin/python3 -c "$script"
    check_openmp
    measure /usr/bin/python3 -c "$script"
    calls
}

@test "OpenMP in a stripped program names constructs by their place" {
    strip -o stripped "$BIN/functions/parallel"
    measure PMC_MARKERS=openmp ./stripped
    holds '[.regions[].path[0] | select(test("^stripped \\[omp 0x[0-9a-f]+]$"))] | length == 3'
}

@test "C++ functions go by their demangled names" {
    run_with() { measure PMC_FUNCTIONS="$1" "$BIN/functions/cplusplus"; }
    run_with geometry::area
    calls 'geometry::area(int)=1' 'geometry::area(double, char const*)=1'
    run_with 'geometry::area(double, char const*),geometry::Grid::operator[]'
    calls 'geometry::area(double, char const*)=1' 'geometry::Grid::operator[](int) const=1'
    run_with geometry::twice
    calls 'int geometry::twice<int>(int)=1' 'long geometry::twice<long>(long)=1'
    run_with '*::twice<long>,_ZN8geometry4areaEi'
    calls 'long geometry::twice<long>(long)=1' 'geometry::area(int)=1'
}

@test "name@library picks among libraries, linked or loaded" {
    cp "$BIN/functions/plugin" libone.so.1
    cp "$BIN/functions/plugin" libtwo.so
    gcc -O2 -D_GNU_SOURCE -fno-plt -Wl,-z,now,--no-as-needed "$ROOT/tests/programs/functions/loader.c" \
        ./libone.so.1 -o loader
    for library in one libone libone.so libone.so.1 'libo*'; do
        measure PMC_FUNCTIONS="plugin_inner@$library" ./loader 0
        holds 'region("plugin_inner").calls >= 1'
    done
    measure PMC_FUNCTIONS=plugin_chosen@two,plugin_inner@three ./loader 5 ./libone.so.1 ./libtwo.so
    calls plugin_chosen=5
    dropped plugin_inner@three 'no function of this name is in a loaded file of that name'
}

@test "a function with two names counts once, and the report says where" {
    measure PMC_FUNCTIONS='plugin_alias,plugin_work,plugin_w*' "$BIN/functions/loader" 1 plugin
    calls plugin_alias=2
    dropped plugin_work 'the same code as plugin_alias'
}

@test "what is not measured is listed with its reason" {
    measure PMC_FUNCTIONS=absent,leaf,__sigsetjmp,vfork,dlopen,_exit,_start,__tls_get_addr PMC_MARKERS=openmp \
        "$BIN/functions/calls" recursion
    calls
    dropped absent 'no function of this name'
    dropped leaf 'never called'
    dropped __sigsetjmp 'returns twice'
    dropped vfork 'returns twice'
    dropped dlopen 'depends on who calls it'
    dropped _exit 'does not return'
    dropped _start 'not called like a function'
    dropped __tls_get_addr 'dynamic linker'
    dropped openmp 'no parallel construct'
}

@test "programs built by clang, without PIE, unoptimised or for size are hooked alike" {
    for build in 'clang -O2 -fuse-ld=lld' 'gcc -O0 -fno-pie -no-pie' 'gcc -Os -fcf-protection'; do
        $build -D_GNU_SOURCE -pthread -I"$ROOT/preload/include" "$ROOT/tests/programs/functions/calls.c" -lm -o calls
        measure PMC_FUNCTIONS='pass_*' ./calls arguments
        check_arguments
        measure PMC_FUNCTIONS=jump_outer,jump_inner,leaf ./calls jumps
        check_jumps
    done
}

@test "the shortest functions are hooked where there is no padding, alone and with their neighbours" {
    for i in {1..12}; do
        echo "int add$i(int a, int b) { return a + b; } int mix$i(int a) { return a * 12345 + a / $((i + 6)); }"
    done >short.c
    echo "int main(int one) { return $(printf 'add%d(one, 1) + mix%d(one) + ' {1..12}{,}) - 12 * 12347; }" >>short.c
    gcc -Os -fno-inline -fno-ipa-icf -fcf-protection=none short.c -o short
    measure PMC_FUNCTIONS=add9 ./short
    calls add9=1
    measure PMC_FUNCTIONS='add*@short,mix*@short' ./short
    calls {add,mix}{1..12}=1
}

@test "Python's sqlite3 and zlib" {
    measure PMC_FUNCTIONS=sqlite3_step,deflateEnd /usr/bin/python3 -c '
import sqlite3, zlib
for i in range(7):
    assert zlib.decompress(zlib.compress(b"x" * 999)) == b"x" * 999
print(sqlite3.connect(":memory:").execute("values (1), (2), (3)").fetchall())' >printed
    [[ $(<printed) == '[(1,), (2,), (3,)]' ]]
    calls deflateEnd=7 sqlite3_step=4
}

@test "a program runs as before with every function of every library hooked" {
    seq 30000 >numbers
    measure PMC_FUNCTIONS='*' xz -1 -T2 --block-size=50000 -c numbers >hooked.xz
    xz -1 -T2 --block-size=50000 -c numbers | cmp - hooked.xz
    holds 'any(.regions[]; .path[-1] == "lzma_code")'
}

@test "the library's own start-up counts as no call" {
    measure PMC_FUNCTIONS='malloc,pthread_mutex_*,sigaction,dl*,fnmatch' "$BIN/functions/calls" recursion
    dropped fnmatch 'never called'
    # The dynamic linker takes its lock at exit.
    holds 'all(.regions[]; (.path[0] | startswith("pthread_mutex_")) and .calls <= 2)'
}

@test "beside a running thread, only a single instruction is replaced" {
    [[ $(uname -m) == x86_64 ]] || skip "on arm64 it is always a single instruction"
    program functions/early -shared -fPIC
    measure LD_PRELOAD="$LIB:$BIN/functions/early" PMC_FUNCTIONS='early_*' true
    dropped early_with_short_start 'a thread that started before'
    holds 'region("early_with_long_start").calls > 0'
}

@test "past the limit on call sites, the program still runs and the report says so" {
    {
        echo '__attribute__((noinline)) void callee(void) { __asm__ volatile("nop; nop; nop; nop"); }'
        echo 'int main(void) {' && yes 'callee();' | head -n 20000 && echo '}'
    } >sites.c
    gcc -O0 sites.c -o sites
    measure PMC_FUNCTIONS=callee ./sites
    holds 'region("callee").calls > 15000 and warned("which is the limit")'
}

@test "where code may not be changed, the report says what to allow" {
    deny='import ctypes, os, sys
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(77) # PR_SET_MDWE
os.execvp("env", ["env"] + sys.argv[1:])'
    run /usr/bin/python3 -c "$deny" LD_PRELOAD="$LIB" PMC_OUTPUT=report.json PMC_FUNCTIONS=recurse \
        "$BIN/functions/calls" recursion
    ((status != 77)) || skip "needs Linux 6.3"
    ((status == 0))
    dropped recurse MemoryDenyWriteExecute
}

@test "without libelf or Zydis, the report says what to install" {
    mkdir elf zydis
    : >elf/libelf.so.1
    measure LD_LIBRARY_PATH=elf PMC_FUNCTIONS=recurse PMC_MARKERS=papi "$BIN/functions/calls" recursion
    dropped recurse 'install it, on Debian as libelf1'
    dropped papi 'install it, on Debian as libelf1'
    [[ $(uname -m) == x86_64 ]] || return 0
    : >"zydis/$(objdump -p "$(gcc -print-file-name=libZydis.so)" | awk '$1 == "SONAME" { print $2 }')"
    measure LD_LIBRARY_PATH=zydis PMC_MARKERS=likwid true
    dropped likwid 'install it, on Debian as libzydis'
}

@test "only a C++ name needs libstdc++, also when its library comes later" {
    gcc -O2 -shared -fPIC -Dplugin_inner=_Z5inneri "$ROOT/tests/programs/functions/plugin.c" -o mangled.so
    measure PMC_FUNCTIONS=inner "$BIN/functions/loader" 2 ./mangled.so
    calls 'inner(int)=4'
    : >libstdc++.so.6
    measure LD_LIBRARY_PATH=. PMC_FUNCTIONS=plugin_work "$BIN/functions/loader" 2 ./mangled.so
    undisturbed
    measure LD_LIBRARY_PATH=. PMC_FUNCTIONS=_Z5inneri "$BIN/functions/loader" 2 ./mangled.so
    calls _Z5inneri=4
    dropped 'C++ names' 'install it, on Debian as libstdc++6'
}

@test "where dlopen cannot be watched, the report says so" {
    # glibc without section headers, so that none of its functions is found.
    ldd /bin/true | grep -oE '/[^ ]*/(libc\.so|ld-linux)[^ ]*' | xargs cp -t .
    for file in libc.so* ld-linux*; do
        dd if=/dev/zero of="$file" bs=1 seek=60 count=4 conv=notrunc status=none
    done
    measure PMC_FUNCTIONS=plugin_work ./ld-linux* --library-path . "$BIN/functions/loader" 1 plugin
    dropped 'libraries that are loaded later' 'add them to LD_PRELOAD'
}

@test "code in a second segment is hooked" {
    echo '__attribute__((noinline, section("far"))) int distant(int n) { return n * 12345; }
        int main(int count) { return distant(count) != 12345; }' >far.c
    gcc -O0 -no-pie far.c -Wl,--section-start=far=0x10000000 -o far
    measure PMC_FUNCTIONS=main,distant ./far
    calls main=1 main/distant=1
}

@test "a JIT compiler's runtime keeps working when all of it is named" {
    measure PMC_FUNCTIONS='*Runtime::*@libjvm,JVM_*' java -version
    holds 'any(.dropped[]; .reason | contains("JIT")) and any(.regions[]; .path[0] | startswith("JVM_"))'
}

@test "gdb's backtrace passes through hooked functions" {
    run -0 gdb -q -batch -nx -iex 'set debuginfod enabled off' -ex 'set startup-with-shell off' \
        -ex "set environment LD_PRELOAD=$LIB" -ex 'set environment PMC_FUNCTIONS=faulting,main' \
        -ex 'set backtrace past-main' -ex 'break leaf' -ex run -ex backtrace \
        --args "$BIN/functions/calls" nesting
    [[ $output =~ \#0\ .*leaf.*\ faulting\ .*\ nesting\ .*\ main\ .*__libc_start ]]
}

@test "without the settings, nothing is loaded or patched" {
    run -0 measure cat /proc/self/maps
    [[ $output != *libelf* && $output != *Zydis* ]]
    run -0 measure PMC_FUNCTIONS=read cat /proc/self/maps
    contains "$output" libelf
}

@test "finding the functions at start-up is not charged to the program" {
    measure PMC_EVENTS=page-faults PMC_FUNCTIONS=deflate,malloc true
    holds '.counts["page-faults"] < 100 and .process.setup_cpu_ns > .process.cpu_ns'
}
