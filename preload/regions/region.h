/*
 * One region of one thread: a name under a parent, and what its calls have counted.
 *
 * Most calls are quiet: no lazy channel did anything but follow the clock. Their wall time then
 * says it all (CPU time equals it, the counts are 0), so they share a single tally.
 */
#pragma once

#include "counters/channels.h"
#include "regions/name.h"
#include "regions/tally.h"

struct region_channel {
    struct tally tally; /* lazy: of the calls that were not quiet; grouped: scaled call by call */
    int64_t sum, self, last; /* unscaled, and likewise without the quiet calls */
    uint64_t repeats;        /* the latest calls, which all counted `last`: not yet in the above */
};

struct region {
    struct tally quiet;
    uint64_t self_ticks, last_quiet_ticks;
    uint64_t last_ended; /* on the regions' clock */
    struct region *parent;
    struct name *name;
    uint64_t reentries;
    uint64_t quiet_before_last_noisy; /* tells which kind the last call was */
    uint32_t number, depth;           /* the root's are 0 */
    struct region *next;              /* in order of creation, so after its parent */
    struct region *next_of_name;
    struct region_channel channels[];
};

/* NULL without memory. */
struct region *region_new(struct arena *arena, struct region *parent, struct name *name);

void region_clear(struct region *region);

/* Records a call that was not quiet. `values` are by channel. */
void region_add_noisy_call(struct region *region, struct arena *arena, const int64_t *values);

/* Without an `arena` it fails, changing nothing, where it would need new memory. */
ALWAYS_INLINE bool region_settle_repeats(struct region_channel *channel, struct arena *arena)
{
    uint64_t last = channel->last, repeats = channel->repeats;
    if (!repeats)
        return true;
    if (UNLIKELY(!histogram_add_to_existing(&channel->tally.histogram, last, repeats))) {
        if (!arena)
            return false;
        histogram_add(&channel->tally.histogram, arena, last, repeats);
    }
    tally_add_moments(&channel->tally, last, repeats);
    channel->sum += (int64_t)(last * repeats);
    channel->repeats = 0;
    return true;
}

/*
 * Records a grouped channel of a quiet call, or fails likewise. A short region, where a marker's
 * cost matters most, tends to run the same instructions and branches every time.
 */
ALWAYS_INLINE bool region_add_quiet_count(struct region_channel *channel, struct arena *arena,
                                          int64_t count)
{
    if (count != channel->last) {
        if (!region_settle_repeats(channel, arena))
            return false;
        /* Taking out the markers' usual cost can overshoot for a noisy event such as cycles. */
        channel->last = MAX(count, 0);
    }
    channel->repeats++;
    return true;
}

/* Finished calls, re-entries included. */
uint64_t region_calls(const struct region *region);

/* Each adds its figures to `values`, by channel, unscaled and with times in ticks. */
void region_add_totals_to(const struct region *region, int64_t *values);
void region_add_self_to(const struct region *region, int64_t *values);
void region_add_last_call_to(const struct region *region, int64_t *values);

/* Of a grouped channel in such `values`: its ticks on a counter, and its count scaled to all. */
#define NEVER_RAN INT64_MIN
int64_t region_running_ticks(const int64_t *values, size_t channel);
uint64_t region_estimate(const int64_t *values, size_t channel);
