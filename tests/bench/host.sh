#!/usr/bin/env bash
# What a program without markers pays: per context switch, per thread, per start, and over real work.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
compile host
perf_stat="perf stat -o /dev/null -e $PMC_EVENTS"
one_cpu="taskset -c $(($(nproc) - 1))"

trips="./host round_trips 30000"
alternate "preloaded $one_cpu $trips" "PMC_SOURCE=rusage preloaded $one_cpu $trips" "$one_cpu $perf_stat $trips" "$one_cpu $trips"
row "pipe round trip" "${MEDIANS[0]}" ns "perf stat" "${MEDIANS[2]}" "<= 1x"
row "pipe round trip, PMC_SOURCE=rusage" "${MEDIANS[1]}" ns "perf stat" "${MEDIANS[2]}" "<= 1x"
row "pipe round trip" "${MEDIANS[0]}" ns "unmeasured" "${MEDIANS[3]}" ""

alternate "preloaded $one_cpu ./host threads 3000" "$one_cpu ./host threads_by_hand 3000"
row "thread creation and join" "${MEDIANS[0]}" ns "bare open, read, close" "${MEDIANS[1]}" "<= 1.2x"

alternate "./host spawn 200 LD_PRELOAD=$LIB true" "./host spawn 30 $perf_stat true" "./host spawn 200 true"
row "time added to true, with its report" "$(calculate "(${MEDIANS[0]} - ${MEDIANS[2]}) / 1000")" us \
    "perf stat" "$(calculate "(${MEDIANS[1]} - ${MEDIANS[2]}) / 1000")" ">= 10x"

alternate "./host peak_kb 1 LD_PRELOAD=$LIB xz --version" "./host peak_kb 1 xz --version"
limit "memory added at start" "$(calculate "${MEDIANS[0]} - ${MEDIANS[1]}")" kB 1024

seq 3000000 >numbers
cat >Loop.java <<'JAVA'
public class Loop {
    public static void main(String[] arguments) {
        long state = 1;
        for (long i = 0; i < 400000000L; i++) state = state * 6364136223846793005L + i;
        System.out.println(state);
    }
}
JAVA
javac Loop.java
echo 'print(sum(i * i % 7 for i in range(10000000)))' >loop.py
for command in "xz -T2 -2 -c numbers" "java -cp . Loop" "/usr/bin/python3 loop.py"; do
    ROUNDS=$((6 * ROUNDS - 1)) alternate "./host spawn 1 LD_PRELOAD=$LIB $command" "./host spawn 1 $command"
    row "$command" "$(calculate "${MEDIANS[0]} / 1e6")" ms unmeasured "$(calculate "${MEDIANS[1]} / 1e6")" "<= 1.01x"
done
