#include "counters/ticks.h"

enum { FIRST_SPAN_NS = 100000, PAIR_TRIES = 3 };

bool ticks_come_from_cpu;

struct pair {
    uint64_t ticks, ns;
};
static struct pair origin;

/* Both clocks at one moment: the tightest of a few tries, since any one may be interrupted. */
static struct pair read_pair(void)
{
    struct pair best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < PAIR_TRIES; i++) {
        cpu_fence();
        uint64_t before = ticks_now(), ns = sys_clock_ns(CLOCK_MONOTONIC_RAW);
        cpu_fence();
        uint64_t width = ticks_now() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct pair){before + width / 2, ns};
        }
    }
    return best;
}

void ticks_start(void)
{
    if (origin.ns)
        return;
    ticks_come_from_cpu = cpu_ticks_are_steady();
    origin = read_pair();
    /* The bound is for hosts that fake a clock which stands still. */
    for (int i = 0;
         i < FIRST_SPAN_NS && sys_clock_ns(CLOCK_MONOTONIC_RAW) - origin.ns < FIRST_SPAN_NS; i++)
        continue;
}

double ticks_ns_per_tick(void)
{
    struct pair now = read_pair();
    if (!ticks_come_from_cpu || now.ticks <= origin.ticks || now.ns <= origin.ns)
        return 1;
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

void tick_rate_refresh(struct tick_rate *rate, uint64_t now)
{
    if (now >= rate->expiry)
        *rate = (struct tick_rate){ticks_ns_per_tick(), now + (now - origin.ticks)};
}
