/*
 * Runs the steps that its arguments name on the simulated PMU:
 *
 *   begin:NAME  end:NAME  work:AMOUNT  spin:MS  idle:MS  sleep:MS  report
 *   rotate  migrate:CORE_TYPE  interrupt:NTH
 *   repeat:N ... done     (not nested)
 *   read                  prints pmc_read's values as a JSON array
 *   tally                 prints the traps, reads and work since the last tally as a JSON object
 */
#include "pmu.h"

#include <inttypes.h>
#include <pmcinject.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_values(void)
{
    uint64_t values[32];
    int count = pmc_read(values, 32);
    printf("[");
    for (int i = 0; i < count; i++)
        printf("%s%" PRIu64, i ? "," : "", values[i]);
    printf("]\n");
}

static void print_tally(void)
{
    struct pmu_tally tally = pmu_tally();
    printf("{\"traps\":%" PRIu64 ",\"reads\":%" PRIu64 ",\"work\":%" PRIu64 "}\n", tally.traps,
           tally.reads, tally.work);
}

static bool is(const char *step, const char *verb)
{
    return strncmp(step, verb, strlen(verb)) == 0;
}

static const char *operand(const char *step)
{
    return strchr(step, ':') ? strchr(step, ':') + 1 : "";
}

static void perform(const char *step)
{
    uint64_t number = strtoull(operand(step), NULL, 0);
    if (is(step, "begin:"))
        pmc_begin(operand(step));
    else if (is(step, "end:"))
        pmc_end(operand(step));
    else if (is(step, "work:"))
        pmu_work(number);
    else if (is(step, "spin:"))
        pmu_spin(number * 1000000);
    else if (is(step, "sleep:"))
        usleep(number * 1000);
    else if (is(step, "idle:"))
        pmu_idle(number * 1000000);
    else if (is(step, "report"))
        pmc_report();
    else if (is(step, "rotate"))
        pmu_rotate();
    else if (is(step, "migrate:"))
        pmu_migrate(number);
    else if (is(step, "interrupt:"))
        pmu_interrupt(number);
    else if (is(step, "read"))
        print_values();
    else if (is(step, "tally"))
        print_tally();
    else
        abort();
}

int main(int argc, char **argv)
{
    int loop_start = 0;
    long rounds = 0;
    for (int i = 1; i < argc; i++) {
        if (is(argv[i], "repeat:")) {
            loop_start = i;
            rounds = atol(operand(argv[i]));
        } else if (is(argv[i], "done")) {
            i = --rounds > 0 ? loop_start : i;
        } else {
            perform(argv[i]);
        }
    }
}
