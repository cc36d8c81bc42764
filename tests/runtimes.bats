#!/usr/bin/env bats
# Other allocators, runtimes and libraries in the same process.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

setup() {
    common_setup
    ulimit -c 0
    export PMC_EVENTS=$SOFTWARE_EVENTS
    SOURCES=$ROOT/tests/programs/guest
    program guest/runtimes -linih -lpfm
    HOST=$BIN/guest/runtimes
}

ordinary_report() {
    holds 'region("thread").calls == 2 and region("main").counts["page-faults"].total >= 10'
    rm report.*
}

@test "jemalloc and tcmalloc, in either order" {
    for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        for order in "$LIB $allocator" "$allocator $LIB"; do
            run -0 timeout 20 env LD_PRELOAD="$order" PMC_OUTPUT=report.json PMC_INTERVAL=10s \
                "$HOST" ordinary
            [[ $output == "done" ]]
            ordinary_report
        done
    done
}

@test "hosts built with sanitizers" {
    for variant in gcc:address,undefined gcc:thread clang:address clang:thread; do
        "${variant%:*}" -fsanitize="${variant#*:}" -D_GNU_SOURCE -I"$ROOT/preload/include" \
            "$SOURCES/runtimes.c" -linih -lpfm -o host
        run -0 setarch -R env LD_PRELOAD="$LIB" PMC_OUTPUT=report.json PMC_INTERVAL=1ms \
            TSAN_OPTIONS=die_after_fork=0 ./host ordinary
        [[ $output == "done" ]]
        ordinary_report
    done
}

@test "a host that uses libpfm4 and inih itself" {
    printf '[pmcinject]\nevents = perf::PERF_COUNT_SW_PAGE_FAULTS\n' >settings.ini
    unset PMC_EVENTS
    run -0 measure PMC_CONFIG=settings.ini "$HOST" same_libraries
    [[ $output == "$("$HOST" same_libraries)" ]]
    holds '(.events | length) + (.dropped | length) == 1 and region("thread").calls == 1'
}

# Where the system's PAPI does not know the CPU it counts nothing; PAPI_PREFIX names another.
@test "a host that counts with PAPI itself" {
    program guest/papi_host ${PAPI_PREFIX:+"-L$PAPI_PREFIX/lib" "-Wl,-rpath,$PAPI_PREFIX/lib"} -lpapi
    run -0 --separate-stderr measure PMC_EVENTS=page-faults,perf::MINOR-FAULTS "$BIN/guest/papi_host"
    [[ $output == "$("$BIN/guest/papi_host")" ]]
    holds '[.regions[].counts["page-faults"].total / 100 | floor] == [1, 10, 1]'
}

@test "a thread started before our constructor" {
    program guest/early_thread -shared -fPIC
    measure LD_PRELOAD="$LIB $BIN/guest/early_thread" true
    holds 'region("early").counts["page-faults"].total >= 100 and (.threads | length) == 2'
}

@test "markers in a signal handler, a key destructor and a thread that libc started" {
    measure "$HOST" unusual_places
    holds '[region("handler"), region("destructor"), region("timer")]
        | length == 3 and all(.calls == 1 and .counts["page-faults"].total >= 10)'
}

@test "Python has its Ctrl-C, and its workers report" {
    run -130 env --default-signal LD_PRELOAD="$LIB" PMC_OUTPUT=report.json /usr/bin/python3 -c '
import multiprocessing, os, signal, subprocess
worker = multiprocessing.get_context("fork").Process(target=print, args=["worker"])
worker.start()
worker.join()
print(subprocess.run(["true"], capture_output=True).stderr, flush=True)
os.system("exit")
os.kill(os.getpid(), signal.SIGINT)'
    contains "$output" $'worker\nb\'\''
    contains "$output" KeyboardInterrupt
    holds '.process.ended == "signal" and .process.status == 2'
    [[ $(cat report.*.json | jq -s length) == 3 ]]
}

@test "the JVM" {
    run -143 measure java -Xcheck:jni -XX:TieredStopAtLevel=1 "$SOURCES/Host.java"
    [[ $output == $'caught\nshut down' ]]
    holds '.process.status == 143 and any(.threads[]; .name == "VM Thread")'
}

@test "Node" {
    run -143 measure node -e 'console.log(String(child_process.execSync("echo hi 2>&1")).trim());
        process.kill(process.pid); setTimeout(() => {}, 60000)'
    [[ $output == hi ]]
    holds '.process.ended == "signal" and .process.status == 15 and (.threads | length) > 1'
}

@test "Rust" {
    rustc "$SOURCES/host.rs"
    run -134 measure ./host
    contains "$output" "has overflowed its stack"
    holds '.process.ended == "signal" and .process.status == 6 and (.threads | length) == 2'
}

@test "Go with cgo" {
    GOCACHE=$BUILD/go CGO_ENABLED=1 go build -o host "$SOURCES/host.go"
    run -7 measure ./host
    [[ $output == "recovered true" ]]
    holds '.process.status == 7 and (.threads | length) > 1'
}

@test "a setuid program takes no settings from the environment" {
    need_root
    cc -D_GNU_SOURCE -I"$ROOT/preload/include" "$SOURCES/runtimes.c" -linih -lpfm \
        -Wl,--no-as-needed "$LIB" -Wl,-rpath,"$BIN" -o host
    chmod u+s host
    become_unprivileged
    run -0 --separate-stderr measure PMC_ONLY=nothing ./host print_environment
    [[ $output == "uid 0"* ]] || skip "this folder does not allow setuid"
    [[ ! -e report.json ]]
    contains "$stderr" task-clock
}
