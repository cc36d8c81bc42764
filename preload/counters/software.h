/* A marking thread's view of its CPU time and software counts, brought up to date on demand. */
#pragma once

#include "counters/counters.h"
#include "counters/ticks.h"
#include "counters/tripwire.h"

struct software {
    struct tripwire tripwire; /* while it is quiet, `values` hold and CPU time follows the clock */
    struct counters *counters;
    uint64_t *values; /* by channel; CPU time in ns, as it was at `cpu_read_at` */
    uint64_t cpu_read_at;
    struct tick_rate rate;
    uint64_t quickest_read; /* in ticks; a far slower one was interrupted */
    uint32_t version;       /* changes with `values` */
    uint64_t *fresh, *buffer;
};

/* The stretch of ticks that a sync has used for itself. */
struct own_time {
    uint64_t from, to;
};

/* False without memory. */
bool software_init(struct software *software, struct arena *arena, struct counters *counters);

/*
 * Reads the counters and puts what they gained into `changes`, by channel; CPU time gets the ticks
 * spent off the CPU, negated. Returns whether anything changed. Set `own->from` to the present: it
 * moves on if the thread is switched out in here, so that the wait is part of what is measured.
 * `marker` is the number of markers run so far.
 */
bool software_sync(struct software *software, int64_t *changes, struct own_time *own,
                   uint32_t marker);

/* The same changes for another thread, from its totals `values` read at `now`. */
void software_changes_until(const struct software *software, int64_t *changes,
                            const uint64_t *values, uint64_t now);

/* Makes the next marker read the CPU time again. */
void software_expire(struct software *software);
