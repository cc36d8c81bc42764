/*
 * workers THREADS ROUNDS [NAME]: in each round, thread t (from 1) of MPI rank r faults in
 * 10 * t * (r + 1) pages in the region "step/touch", and computes in "step/compute". With ROUNDS 0
 * it goes on until its standard input ends. NAME is one more region, and the main thread's name.
 */
#include <pmcinject.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_THREADS = 16 };

static long rounds, rank;

static void touch(long pages)
{
    long size = pages * getpagesize();
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    pmc_begin("touch");
    for (long at = 0; at < size; at += size / pages)
        *(volatile char *)&memory[at] = 1;
    pmc_end("touch");
    munmap(memory, size);
}

static void compute(long steps)
{
    PMC_SCOPE("compute");
    for (volatile long i = 0; i < steps; i++)
        continue;
}

static void *work(void *argument)
{
    long number = (long)argument;
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)number % MOST_THREADS);
    prctl(PR_SET_NAME, name);
    for (long round = 0; rounds ? round < rounds : !poll(&(struct pollfd){0, POLLIN, 0}, 1, 2);
         round++) {
        PMC_SCOPE("step");
        touch(10 * number * (rank + 1));
        compute(20000 * (1 + round % 7));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = strtol(argv[1], NULL, 10) % MOST_THREADS;
    rounds = strtol(argv[2], NULL, 10);
    rank = strtol(getenv("PMI_RANK") ?: "0", NULL, 10);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)(i + 1));
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    if (argc > 3) {
        PMC_SCOPE(argv[3]);
        prctl(PR_SET_NAME, argv[3]);
    }
    return 0;
}
