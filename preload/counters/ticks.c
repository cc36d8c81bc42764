#include "counters/ticks.h"

enum { FIRST_SPAN_NS = 100000, PAIR_TRIES = 3 };

#define RATE_DRIFT 1e-3

bool ticks_come_from_cpu;

struct pair {
    uint64_t ticks, ns;
    uint64_t doubt; /* in ticks */
};
static struct pair origin;
static double first_rate, first_error;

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
            best = (struct pair){before + width / 2, ns, width + 2};
        }
    }
    return best;
}

static double rate_until(struct pair now)
{
    if (!ticks_come_from_cpu || now.ticks <= origin.ticks || now.ns <= origin.ns)
        return 1;
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

void ticks_start(void)
{
    if (origin.ns)
        return;
    ticks_come_from_cpu = cpu_ticks_are_steady();
    struct pair now = origin = read_pair();
    /* The bound is for hosts that fake a clock which stands still. */
    for (int i = 0; i < FIRST_SPAN_NS && now.ns - origin.ns < FIRST_SPAN_NS; i++)
        now = read_pair();
    first_rate = rate_until(now);
    first_error = (double)(origin.doubt + now.doubt) / (double)(now.ticks - origin.ticks + 1);
}

double ticks_ns_per_tick(void)
{
    /* A rate that the first one rules out means that one clock stood still through a suspend. */
    double rate = rate_until(read_pair());
    return __builtin_fabs(rate / first_rate - 1) <= first_error + RATE_DRIFT ? rate : first_rate;
}

void tick_rate_refresh(struct tick_rate *rate, uint64_t now)
{
    if (now >= rate->expiry)
        *rate = (struct tick_rate){ticks_ns_per_tick(), now + (now - origin.ticks)};
}
