/* OpenMP constructs on three threads. Thread n of `uneven` takes 200 n page faults a call. */
#include "subject.h"

#include <omp.h>

SUBJECT static void uneven(void)
{
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() > 0)
        cause_faults(200 * omp_get_thread_num());
    KEEP();
}

SUBJECT static long two_loops(long count)
{
    long sum = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum)
    for (long i = 0; i < count; i++)
        sum += i;
#pragma omp parallel for num_threads(3) schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
        sum += i;
    }
    return sum;
}

int main(void)
{
    for (int i = 0; i < 4; i++)
        uneven();
    CHECK_EQUAL(two_loops(100), 9900);
    return 0;
}
