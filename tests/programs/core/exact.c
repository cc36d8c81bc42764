/*
 * Holds the library's counts against the kernel's, read on both sides of every marker, while the
 * thread faults, sleeps and is preempted at random. Prints the worst task-clock error.
 */
#include "support.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { CLOCK, FAULTS, SWITCHES, EVENTS, ROUNDS = 20000 };

struct counts {
    uint64_t of[EVENTS];
};

static int clock_fd, faults_fd;
static int64_t worst_clock_error;

static int open_event(enum perf_sw_ids config, int user_only)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = config,
                                   .exclude_kernel = user_only};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    CHECK(fd >= 0);
    return fd;
}

static struct counts ask_kernel(void)
{
    struct counts counts;
    struct rusage usage;
    CHECK(read(faults_fd, &counts.of[FAULTS], 8) == 8 && getrusage(RUSAGE_THREAD, &usage) == 0);
    CHECK(read(clock_fd, &counts.of[CLOCK], 8) == 8);
    counts.of[SWITCHES] = usage.ru_nvcsw + usage.ru_nivcsw;
    return counts;
}

/* `ours` was counted from somewhere between the first two readings to between the last two. */
static void check_between(const uint64_t *ours, const struct counts around[4])
{
    for (int e = 0; e < EVENTS; e++) {
        int64_t least = (int64_t)(around[2].of[e] - around[1].of[e]),
                most = (int64_t)(around[3].of[e] - around[0].of[e]);
        int64_t error =
            (int64_t)ours[e] < least ? least - (int64_t)ours[e] : (int64_t)ours[e] - most;
        if (e == CLOCK && error > worst_clock_error)
            worst_clock_error = error;
        if (error > (e == CLOCK ? 1000 + most / 2000 : 0))
            CHECK_EQUAL(ours[e], least);
    }
}

/* Long calms between the disturbances, so that the cached path is the one on trial. */
static size_t work_at_random(void)
{
    long dice = random() % 200;
    size_t faults = dice < 4 ? 1 + random() % 30 : 0;
    fault(faults);
    if (dice == 3 || dice == 4)
        usleep(random() % 200);
    if (dice == 5)
        sched_yield();
    spin(dice == 6 ? 500000 : random() % 3000);
    return faults;
}

static void *compete(void *unused)
{
    for (;; usleep(300))
        spin(200000);
    return unused;
}

static void set_up(void)
{
    struct pmc_event faults;
    CHECK(pmc_event_info(FAULTS, &faults));
    int user_only = strcmp(faults.scope, "user") == 0;
    clock_fd = open_event(PERF_COUNT_SW_TASK_CLOCK, user_only);
    faults_fd = open_event(PERF_COUNT_SW_PAGE_FAULTS, user_only);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    start_thread(compete, NULL);
    srandom(1);
    work_at_random();
    sched_yield();
    ask_kernel();
}

static void regions(void)
{
    set_up();
    for (int round = 0; round < ROUNDS; round++) {
        struct counts around[4];
        around[0] = ask_kernel();
        pmc_begin("work");
        around[1] = ask_kernel();
        size_t faults = work_at_random();
        around[2] = ask_kernel();
        pmc_end("work");
        around[3] = ask_kernel();
        uint64_t last[EVENTS];
        struct pmc_result result;
        CHECK(pmc_region_counts("work", NULL, last, EVENTS) == EVENTS &&
              pmc_region_result("work", &result));
        check_between(last, around);
        CHECK_EQUAL(last[FAULTS], faults);
        CHECK(last[CLOCK] <= result.last.wall_ns + 1);
    }
    printf("%ld\n", (long)worst_clock_error);
}

static void live_reads(void)
{
    set_up();
    for (int round = 0; round < ROUNDS; round++) {
        struct counts around[4], first, second;
        uint64_t started = clock_ns(CLOCK_MONOTONIC_RAW);
        around[0] = ask_kernel();
        CHECK_EQUAL(pmc_read(first.of, EVENTS), EVENTS);
        around[1] = ask_kernel();
        work_at_random();
        around[2] = ask_kernel();
        CHECK_EQUAL(pmc_read(second.of, EVENTS), EVENTS);
        around[3] = ask_kernel();
        for (int e = 0; e < EVENTS; e++) {
            CHECK(second.of[e] >= first.of[e]);
            second.of[e] -= first.of[e];
        }
        check_between(second.of, around);
        CHECK(second.of[CLOCK] <= clock_ns(CLOCK_MONOTONIC_RAW) - started);
    }
    printf("%ld\n", (long)worst_clock_error);
}

/* System calls in a million calm markers, as the kernel's I/O accounting sees our reads. */
static void reads_made(void)
{
    char text[512] = "";
    uint64_t values[EVENTS];
    for (int i = 0; i < 1000000; i++) {
        PMC_SCOPE("empty");
        pmc_read(values, EVENTS);
    }
    FILE *io = fopen("/proc/thread-self/io", "r");
    CHECK(io && fread(text, 1, sizeof text - 1, io) > 0 && strstr(text, "syscr: "));
    printf("%ld %ld\n", atol(strstr(text, "syscr: ") + 7), (long)values[SWITCHES]);
    fclose(io);
}

static void populate(void)
{
    for (int i = 0; i < 100; i++) {
        PMC_SCOPE("calm");
    }
    PMC_SCOPE("populate");
    size_t size = 50 * (size_t)getpagesize();
    CHECK(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
               0) != MAP_FAILED);
}

static void sleeps(void)
{
    for (int i = 0; i < 20; i++) {
        pmc_begin("sleep");
        usleep(2000);
        pmc_end("sleep");
        pmc_begin("busy");
        burn_cpu(1000000);
        fault(4);
        pmc_end("busy");
    }
}

static void system_calls(void)
{
    PMC_SCOPE("outer");
    for (int i = 0; i < 100; i++) {
        PMC_SCOPE("inner");
        syscall(SYS_getppid);
        pmc_region_result("inner", &(struct pmc_result){0});
        pmc_pause();
        pmc_resume();
        if (i % 10 == 0)
            fault(1); /* three more */
    }
}

MAIN(SCENARIO(regions), SCENARIO(live_reads), SCENARIO(reads_made), SCENARIO(populate),
     SCENARIO(sleeps), SCENARIO(system_calls))
