/* Work with known counts, for programs that run one scenario named on the command line. */
#pragma once

#include "../../unit/check.h"

#include <pmcinject.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static inline void spin(uint64_t ns)
{
    for (uint64_t end = clock_ns(CLOCK_MONOTONIC) + ns; clock_ns(CLOCK_MONOTONIC) < end;)
        continue;
}

static inline void burn_cpu(uint64_t ns)
{
    for (uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        spin(20000);
}

/* Takes exactly that many page faults. */
static inline void fault(size_t count)
{
    size_t page = (size_t)getpagesize(), size = count * page;
    if (!count)
        return;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

/* Takes the faults of our own code and stack now, so that later ones are the scenario's alone. */
static __attribute__((noinline, unused)) void settle(void)
{
    volatile char stack[32 << 10];
    for (size_t at = 0; at < sizeof stack; at += 1024)
        stack[at] = 0;
    extern const char __executable_start[], etext[], edata[];
    for (const volatile char *code = __executable_start; code < etext; code += 1024)
        (void)*code;
    char text[32];
    snprintf(text, sizeof text, "%s%d", "", edata[-1]);
    fault(1);
    burn_cpu(1);
    usleep(1);
}

static inline pthread_t start_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, routine, argument), 0);
    return thread;
}

struct scenario {
    const char *name;
    void (*run)(void);
};
#define SCENARIO(function)  \
    {                       \
#function, function \
    }

#define MAIN(...)                                                                  \
    int main(int argc, char **argv)                                                \
    {                                                                              \
        static const struct scenario scenarios[] = {__VA_ARGS__, {NULL, NULL}};    \
        const struct scenario *scenario = scenarios;                               \
        while (argc > 1 && scenario->name && strcmp(scenario->name, argv[1]) != 0) \
            scenario++;                                                            \
        CHECK(argc > 1 && scenario->name);                                         \
        settle();                                                                  \
        scenario->run();                                                           \
        return 0;                                                                  \
    }
