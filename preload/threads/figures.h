/* Turns a thread's raw numbers into a report's figures: nanoseconds, and scaled estimates. */
#pragma once

#include "report/stats.h"
#include "threads/thread.h"

/* A channel's total for the whole thread, pauses left out. */
struct count figures_of_totals(const struct thread *thread, const struct totals *totals,
                               size_t channel);

/* A channel's count over a stretch, from all its channels' `values` as regions keep them. */
struct count figures_of_values(const struct thread *thread, const int64_t *values, size_t channel,
                               double ns_per_tick);

/* A channel's statistics of a region, whose `total` and `self` values are given. */
struct region_values {
    const struct region *region;
    const int64_t *total, *self;
};
void figures_of_region(struct stats *stats, struct arena *arena, const struct thread *thread,
                       const struct region_values *values, size_t channel, double ns_per_tick);
