/*
 * A marking thread's view of its grouped events: hardware counters, tracepoints and the like. They
 * move all the time, so every marker reads them: in user space where it can, else by read().
 */
#pragma once

#include "counters/counters.h"
#include "counters/ticks.h"
#include "counters/user_counter.h"

struct group_state {
    perf_page **pages; /* variant by variant; NULL if it is read by system call */
    uint32_t locks;    /* their sum at the last sync */
    bool is_running;   /* at the last sync, and so until a page's lock changes */
    struct group_times synced, latest;
};

/* The two moments at which a marker reads. */
enum marker_side { AT_ENTRY, AT_EXIT };

struct groups {
    struct user_counter *user, *user_end;
    uint32_t locks; /* the sum over `user` at the last sync */
    /* Some group is off the counters or needs read(), so every marker has missed time to find. */
    uint32_t is_irregular;
    uint64_t *at_entry, *at_exit; /* by channel: the counts as the last marker began and ended */
    uint64_t *user_counts[2];     /* by side: where `user` is read to */
    bool is_direct;               /* that is straight into the grouped channels, one for one */
    bool any_needs_syscall;
    struct group_state *states;
    struct counters *counters;
    uint64_t *unplaced, *scratch, *buffer;
};

/* False without memory. */
bool groups_init(struct groups *groups, struct arena *arena, struct counters *counters);
void groups_release(struct groups *groups);

uint32_t groups_read_indirectly(struct groups *groups, enum marker_side side);

/*
 * Fills `at_entry` or `at_exit`. Returns 0 unless the kernel has touched a user counter since the
 * last sync; then they hold only after groups_repair. `is_direct` needs groups that are.
 */
ALWAYS_INLINE uint32_t groups_read(struct groups *groups, enum marker_side side, bool is_direct)
{
    if (!is_direct)
        return groups_read_indirectly(groups, side);
    return user_counters_read(groups->user, groups->user_end, groups->user_counts[side]) ^
           groups->locks;
}

void groups_repair(struct groups *groups, enum marker_side side);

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

/* Starts or stops one group, on every type of core. */
void groups_switch(struct groups *groups, size_t group, bool on);

/* "user-space reads", "read()", both, or NULL without groups. */
const char *groups_read_path(const struct groups *groups);
