/*
 * The markers' clock. Regions keep ticks and are converted when they are reported, by a rate
 * measured over all the time since the first marker.
 */
#pragma once

#include "arch/cpu.h"
#include "base/sys.h"

/* False where the timestamp counter cannot be trusted; then a tick is a nanosecond. */
extern bool ticks_come_from_cpu;

ALWAYS_INLINE uint64_t ticks_now(void)
{
    return LIKELY(ticks_come_from_cpu) ? cpu_ticks() : sys_clock_ns(CLOCK_MONOTONIC_RAW);
}

/* Call before anything else here, one thread at a time. The first call takes 100 us. */
void ticks_start(void);

/* One thread's copy of the rate. A zeroed struct has expired. */
struct tick_rate {
    double ns_per_tick;
    uint64_t expiry; /* in ticks; until then, any span converts to within about 100 ns */
};

/* Measures the rate again if it has expired by `now`. */
void tick_rate_refresh(struct tick_rate *rate, uint64_t now);

/* The best rate there is. */
double ticks_ns_per_tick(void);

static inline int64_t tick_rate_to_ticks(const struct tick_rate *rate, int64_t ns)
{
    return (int64_t)((double)ns / rate->ns_per_tick);
}
