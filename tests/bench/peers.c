/* peers ours|papi|likwid: prints the nanoseconds of an empty pair of those markers; fails if they
 * do. */
#include <likwid.h>
#include <papi.h>
#include <pmcinject.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { PAIRS = 100000 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int run_pairs(const char *kind, int count)
{
    int failures = 0;
    if (strcmp(kind, "papi") == 0) {
        while (count--) {
            failures |= PAPI_hl_region_begin("empty");
            failures |= PAPI_hl_region_end("empty");
        }
    } else if (strcmp(kind, "likwid") == 0) {
        while (count--) {
            failures |= likwid_markerStartRegion("empty");
            failures |= likwid_markerStopRegion("empty");
        }
    } else {
        while (count--) {
            PMC_SCOPE("empty");
        }
    }
    return failures;
}

int main(int argc, char **argv)
{
    if (argc != 2 || run_pairs(argv[1], 100))
        return 1;
    double start = now_ns();
    int failures = run_pairs(argv[1], PAIRS);
    printf("%.1f\n", (now_ns() - start) / PAIRS);
    return failures != 0;
}
