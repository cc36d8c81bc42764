/* host CASE [ARGUMENT...]: what programs without markers pay. Prints one number. */
#include "baseline.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int there[2], back[2];

static double per_repetition(uint64_t start, long repetitions)
{
    return (double)(clock_ns(CLOCK_MONOTONIC) - start) / (double)repetitions;
}

static void *echo(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
        continue;
    return unused;
}

static double round_trips(long count)
{
    CHECK(pipe(there) == 0 && pipe(back) == 0);
    start_thread(echo, NULL);
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    char byte = 0;
    for (long i = 0; i < count; i++)
        CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    return per_repetition(start, count);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *count_by_hand(void *unused)
{
    int group[GROUP_SIZE];
    group_open(group);
    group_read(group[0]);
    for (int i = GROUP_SIZE; i--;)
        close(group[i]);
    return unused;
}

static double threads(long count, void *(*routine)(void *))
{
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < count; i++)
        pthread_join(start_thread(routine, NULL), NULL);
    return per_repetition(start, count);
}

static void *marks_once(void *unused)
{
    PMC_SCOPE("work");
    return unused;
}

static void *marks_and_waits(void *barrier)
{
    PMC_SCOPE("work");
    pthread_barrier_wait(barrier);
    return NULL;
}

static double live_threads(long count)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count + 1);
    pthread_t *ids = calloc(count, sizeof *ids);
    CHECK(ids);
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < count; i++)
        ids[i] = start_thread(marks_and_waits, &barrier);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
    return per_repetition(start, count);
}

/* Prints how long the report takes. */
static double regions(long count)
{
    char name[32];
    for (long i = 0; i < 20 * count; i++) {
        snprintf(name, sizeof name, "region %ld", i % count);
        PMC_SCOPE(name);
        spin(random() % 500);
    }
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    pmc_report();
    return per_repetition(start, 1);
}

/* NAME=VALUE words before the command go into its environment alone. Its output is dropped. */
static double spawn(long count, char **command, struct rusage *usage)
{
    for (; strchr(*command, '='); command++)
        putenv(*command);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    for (long i = 0; i < count; i++) {
        pid_t child;
        int status;
        CHECK(posix_spawnp(&child, *command, &quiet, NULL, command, environ) == 0);
        CHECK(wait4(child, &status, 0, usage) == child && status == 0);
    }
    return per_repetition(start, count);
}

static double run_case(const char *name, long count, char **command)
{
    struct rusage usage = {0};
    int group[GROUP_SIZE];
    if (strcmp(name, "round_trips") == 0)
        return round_trips(count);
    if (strcmp(name, "threads") == 0)
        return threads(count, do_nothing);
    if (strcmp(name, "marking_threads") == 0)
        return threads(count, marks_once);
    if (strcmp(name, "live_threads") == 0)
        return live_threads(count);
    if (strcmp(name, "regions") == 0)
        return regions(count);
    /* With perf in use, as in a process that counts, the kernel has no code to patch each time. */
    group_open(group);
    if (strcmp(name, "threads_by_hand") == 0)
        return threads(count, count_by_hand);
    double ns = spawn(count, command, &usage);
    return strcmp(name, "peak_kb") == 0 ? (double)usage.ru_maxrss : ns;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    return printf("%f\n", run_case(argv[1], atol(argv[2]), argv + 3)) < 0;
}
