/* The in-program calls. Each scenario checks what they return. */
#include "support.h"

#include <sys/wait.h>

PMC_DEFAULT_EVENTS("page-faults,"
                   "task-clock,no-such-event");

static void absent(void)
{
    uint64_t values[4] = {7};
    struct pmc_event event;
    struct pmc_result result;
    double metric;
    PMC_SCOPE("scope");
    pmc_begin("region");
    pmc_end("region");
    pmc_pause();
    pmc_resume();
    pmc_region_reset(NULL);
    CHECK_EQUAL(pmc_event_index("task-clock"), -1);
    CHECK(!pmc_read(values, 4) && !pmc_event_count() && !pmc_event_info(0, &event));
    CHECK(!pmc_dropped(0, NULL, NULL) && !pmc_warm_up() && !pmc_report());
    CHECK(!pmc_region_result("region", &result) && !pmc_region_counts("region", values, NULL, 4));
    CHECK(!pmc_region_metric("region", "ipc", &metric) && values[0] == 7);
}

static void events(void)
{
    struct pmc_event event = {0};
    const char *name = "", *reason = "";
    CHECK_EQUAL(pmc_event_count(), 2);
    CHECK_EQUAL(pmc_event_index("task-clock"), 1);
    CHECK(pmc_event_index("cycles") == -1 && pmc_event_index(NULL) == -1);
    CHECK(!pmc_event_info(2, &event) && !pmc_event_info(-1, &event) && pmc_event_info(1, &event));
    CHECK(!strcmp(event.name, "task-clock") && !strcmp(event.unit, "ns") && *event.description);
    CHECK(pmc_dropped(0, &name, &reason) && !strcmp(name, "no-such-event") && *reason);
    CHECK(!pmc_dropped(1, &name, &reason));
}

static void live(void)
{
    uint64_t before[3] = {0, 0, 7}, after[3] = {0, 7, 7};
    CHECK(pmc_warm_up());
    CHECK_EQUAL(pmc_read(before, 3), 2);
    fault(25);
    CHECK_EQUAL(pmc_read(after, 1), 1);
    CHECK_EQUAL(after[0] - before[0], 25);
    CHECK(before[2] == 7 && after[1] == 7);
    CHECK(!pmc_read(after, 0) && !pmc_read(after, -1) && !pmc_read(NULL, 2));
}

static void faulting(const char *name, size_t faults)
{
    PMC_SCOPE(name);
    fault(faults);
}

static void results(void)
{
    struct pmc_result result = {0};
    uint64_t totals[2] = {0}, last[2] = {0};
    double metric = 0;
    CHECK(!pmc_region_result("work", &result));
    faulting("work", 10);
    pmc_begin("parent");
    pmc_begin("work");
    usleep(3000);
    fault(4);
    pmc_end("work");
    CHECK(pmc_region_result("work", &result) && result.calls == 2);
    CHECK(result.last.wall_ns >= 3000000 && result.total.wall_ns > result.last.wall_ns);
    CHECK(result.last.ticks && result.total.ticks > result.last.ticks &&
          result.last.context_switches >= 1);
    CHECK(pmc_region_counts("work", totals, last, 2) == 2 && totals[0] == 14 && last[0] == 4);
    CHECK(pmc_region_metric("work", "per_call", &metric) && metric == 7);
    CHECK(!pmc_region_metric("work", "no such metric", &metric));
    pmc_end("parent");
    faulting("work", 0);
    CHECK(pmc_region_counts("work", totals, last, 2) == 2 && totals[0] == 14 && last[0] == 0);
}

static void reset(void)
{
    for (int round = 0; round < 2; round++) {
        pmc_region_reset("outer");
        faulting("kept", 1);
        PMC_SCOPE("outer");
        faulting("inner", round ? 3 : 50);
    }
}

static void paused(void)
{
    uint64_t before[2] = {0}, during[2] = {0}, after[2] = {0};
    PMC_SCOPE("outer");
    fault(2);
    pmc_pause();
    pmc_pause();
    pmc_read(before, 2);
    faulting("unseen", 5000);
    usleep(200000);
    pmc_read(during, 2);
    pmc_resume();
    fault(3);
    pmc_read(after, 2);
    CHECK(during[0] == before[0] && during[1] == before[1]);
    CHECK_EQUAL(after[0] - before[0], 3);
}

static void pause_across_markers(void)
{
    pmc_begin("outer");
    pmc_pause();
    pmc_begin("f");
    pmc_resume();
    for (int i = 0; i < 10; i++)
        faulting("f", 5);
    pmc_end("outer");
    faulting("after", 1);
    pmc_end("f");
}

static void pause_across_fork(void)
{
    PMC_SCOPE("outer");
    pmc_pause();
    pmc_begin("unseen");
    if (fork())
        wait(NULL);
    settle();
    fault(5000);
    pmc_end("unseen");
    pmc_resume();
    fault(300);
}

static void reset_while_open(void)
{
    struct pmc_result result = {0};
    for (int i = 0; i < 2; i++) {
        PMC_SCOPE(i ? "second" : "first");
        faulting("x", 7);
    }
    PMC_SCOPE("open");
    fault(100);
    pmc_region_reset("second");
    pmc_region_reset("open");
    CHECK(pmc_region_result("x", &result) && result.calls == 1);
    CHECK_EQUAL(result.last.wall_ns, result.total.wall_ns);
    fault(10);
}

static void report_now(void)
{
    PMC_SCOPE("outer");
    faulting("step", 5);
    CHECK(pmc_report());
    faulting("step", 5);
}

MAIN(SCENARIO(pause_across_markers), SCENARIO(pause_across_fork), SCENARIO(reset_while_open),
     SCENARIO(absent), SCENARIO(events), SCENARIO(live), SCENARIO(results), SCENARIO(reset),
     SCENARIO(paused), SCENARIO(report_now))
