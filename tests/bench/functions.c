/* functions CALLS: prints the nanoseconds that a call of `work` takes, in the quickest of 20
 * rounds. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile long total;

__attribute__((noinline)) void work(long amount)
{
    total += amount;
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int count, char **words)
{
    enum { ROUNDS = 20 };
    long calls = count > 1 ? atol(words[1]) / ROUNDS : 1;
    double quickest = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (long i = 0; i < calls; i++)
            work(i);
        double took = now_ns() - start;
        quickest = took < quickest ? took : quickest;
    }
    printf("%.1f\n", quickest / (double)calls);
}
