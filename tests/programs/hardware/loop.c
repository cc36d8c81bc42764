/*
 * Regions around a loop of exactly 2n instructions, n of them branches, for real counters.
 *
 *   loop sizes CALLS N...   a region for each N, named as N is written
 *   loop threads CALLS N    region "loop" on four threads that share the CPU, and region "sleep"
 *   loop pestered CALLS N   region "loop", while another thread keeps taking the CPU from it
 *   loop nest CALLS N       "outer" around CALLS regions "outer/inner"; "plain" does without them
 *   loop live CALLS N       prints the least and most that pmc_read's first event sees of the loop
 *   loop pairs CALLS        prints the nanoseconds of an empty pair, in the least disturbed batch
 */
#include <limits.h>
#include <pmcinject.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 500 };

static long calls, size;

static inline __attribute__((always_inline)) void loop(long n)
{
#ifdef __aarch64__
    __asm__ volatile("cbz %0, 2f; 1: subs %0, %0, 1; b.ne 1b; 2:" : "+r"(n) : : "cc", "memory");
#else
    __asm__ volatile("jrcxz 2f; 1: dec %0; jnz 1b; 2:" : "+c"(n) : : "cc", "memory");
#endif
}

static __attribute__((noinline)) void mark(const char *name, long n)
{
    for (long i = calls; i > 0; i--) {
        pmc_begin(name);
        loop(n);
        pmc_end(name);
    }
}

static void *thread_main(void *unused)
{
    mark("loop", size);
    pmc_begin("sleep");
    usleep(1000);
    pmc_end("sleep");
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, thread_main, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void *pester(void *unused)
{
    for (unsigned i = 0;; i++)
        usleep(20 + i % 7);
    return unused;
}

static void run_pestered(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, pester, NULL);
    setpriority(PRIO_PROCESS, gettid(), 19);
    pmc_begin("outer");
    mark("loop", size);
    pmc_end("outer");
}

static void nest(void)
{
    pmc_begin("outer");
    mark("inner", size);
    pmc_end("outer");

    pmc_begin("plain");
    for (long i = calls, n = size; i > 0; i--)
        loop(n);
    pmc_end("plain");
}

static void read_live(void)
{
    uint64_t before = 0, after = 0, least = UINT64_MAX, most = 0;
    pmc_read(&before, 1);
    for (long i = 0; i < calls; i++) {
        pmc_read(&before, 1);
        loop(size);
        pmc_read(&after, 1);
        least = MIN(least, after - before);
        most = MAX(most, after - before);
    }
    printf("%lu %lu\n", least, most);
}

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static __attribute__((noinline)) long time_pairs(long pairs)
{
    long start = now_ns();
    for (long i = 0; i < pairs; i++) {
        pmc_begin("empty");
        pmc_end("empty");
    }
    return (now_ns() - start) / pairs;
}

static void print_cost(void)
{
    long least = LONG_MAX;
    for (long done = 0; done < calls; done += BATCH) {
        long took = time_pairs(BATCH);
        least = MIN(least, took);
    }
    printf("%ld\n", least);
}

int main(int argc, char **argv)
{
    calls = atol(argv[2]);
    size = argc > 3 ? atol(argv[3]) : 0;
    if (strcmp(argv[1], "sizes") == 0) {
        for (int i = 3; i < argc; i++)
            mark(argv[i], atol(argv[i]));
    } else if (strcmp(argv[1], "threads") == 0) {
        run_threads();
    } else if (strcmp(argv[1], "pestered") == 0) {
        run_pestered();
    } else if (strcmp(argv[1], "nest") == 0) {
        nest();
    } else if (strcmp(argv[1], "live") == 0) {
        read_live();
    } else {
        print_cost();
    }
}
