/*
 * A marking thread's view of its grouped events: hardware counters, tracepoints and the like. They
 * move all the time, so every marker reads them: in user space where it can, else by read().
 */
#pragma once

#include "counters/counters.h"
#include "counters/ticks.h"

/* One counter that is read in user space. */
struct user_counter {
    perf_page *page;
    uint32_t channel;
    uint32_t lock;      /* the page's at the last sync */
    uint64_t keep_mask; /* all ones for a hybrid group's later variants, which add to the first */
};

struct group_state {
    perf_page **pages; /* variant by variant; NULL if it is read by system call */
    bool is_running;   /* at the last sync, and so until a page's lock changes */
    struct group_times synced, latest;
};

struct groups {
    struct user_counter *user, *user_end;
    /* Some group is off the counters or needs read(), so there is more to do than `user`. */
    uint32_t is_irregular;
    bool any_needs_syscall;
    uint64_t *at_entry, *at_exit; /* by channel: the counts as the last marker began and ended */
    struct group_state *states;
    struct counters *counters;
    uint64_t *scratch, *buffer;
};

/* False without memory. */
bool groups_init(struct groups *groups, struct arena *arena, struct counters *counters);
void groups_release(struct groups *groups);

void groups_read_by_syscall(struct groups *groups, uint64_t *values);

ALWAYS_INLINE uint64_t user_counter_read(perf_page *page, uint32_t *lock)
{
    uint64_t count;
    do {
        *lock = page->lock;
        uint32_t index = page->index; /* 0: not on a counter now, so `offset` is all */
        count = page->offset;
        if (LIKELY(index)) {
            unsigned unused_bits = -page->pmc_width & 63;
            count += (uint64_t)((int64_t)(cpu_counter(index) << unused_bits) >> unused_bits);
        }
    } while (UNLIKELY(page->lock != *lock));
    return count;
}

/* Returns 0 unless the kernel has touched a user counter since the last sync. */
ALWAYS_INLINE uint32_t groups_read(struct groups *groups, uint64_t *values)
{
    uint32_t touched = 0;
    if (UNLIKELY(groups->any_needs_syscall))
        groups_read_by_syscall(groups, values);
    for (struct user_counter *counter = groups->user, *end = groups->user_end; counter != end;
         counter++) {
        uint32_t lock;
        uint64_t count = user_counter_read(counter->page, &lock);
        values[counter->channel] = count + (values[counter->channel] & counter->keep_mask);
        touched |= lock ^ counter->lock;
    }
    return touched;
}

/*
 * Catches up with the kernel, as is due when counters were touched or `is_irregular` is set. Puts
 * into each group's channel of `changes`, unless that is NULL, how many of the last `cpu_ticks` it
 * missed. Returns whether any did.
 */
bool groups_sync(struct groups *groups, int64_t *changes, int64_t cpu_ticks,
                 const struct tick_rate *rate);

/* The missed ticks of one group of any thread, from its times read just now. */
int64_t groups_missed_until(const struct groups *groups, size_t group, struct group_times now,
                            int64_t cpu_ticks, const struct tick_rate *rate);

/* "user-space reads", "read()", both, or NULL without groups. */
const char *groups_read_path(const struct groups *groups);
