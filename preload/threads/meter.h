/*
 * Joins a thread's counters to its regions. Regions are charged from a meter_start to the next
 * meter_stop, so whatever a marker does in between is charged to none. What no read can bracket,
 * the few instructions from the last read of one marker to the first of the next, is `own_cost`.
 */
#pragma once

#include "threads/thread.h"

ALWAYS_INLINE bool meter_has_groups(void)
{
    return channels.count != channels.first_grouped;
}

/* Makes sure that the lazy channels and the clock are up to date as of `ticks`, or a little later.
 */
void meter_charge_slowly(struct thread *thread, uint64_t ticks, bool groups_need_sync,
                         enum marker_entry entry);

/* Starts the clock and the lazy channels afresh. */
void meter_skip_to_now(struct thread *thread);

ALWAYS_INLINE void meter_stop(struct thread *thread, enum marker_entry entry, bool has_groups)
{
    struct groups *groups = &thread->groups;
    if (has_groups)
        cpu_fence();
    uint64_t ticks = ticks_now();
    uint32_t groups_need_sync =
        has_groups ? groups_read(groups, groups->at_entry) | groups->is_irregular : 0;
    if (LIKELY(!groups_need_sync && tripwire_is_quiet(&thread->software.tripwire)))
        regions_advance_clock(&thread->regions, ticks);
    else
        meter_charge_slowly(thread, ticks, groups_need_sync, entry);
    const int64_t *own_cost = thread->own_cost[entry];
    for (size_t c = channels.first_grouped, end = channels.count; has_groups && c < end; c++)
        regions_advance_channel(&thread->regions, c,
                                (int64_t)(groups->at_entry[c] - groups->at_exit[c]) - own_cost[c]);
}

/* `from_scratch` if the meter was not just stopped, or the library has since done real work. */
ALWAYS_INLINE void meter_start(struct thread *thread, bool from_scratch, bool has_groups)
{
    struct tripwire *tripwire = &thread->software.tripwire;
    if (from_scratch && (!has_groups || UNLIKELY(!tripwire_is_quiet(tripwire))))
        meter_skip_to_now(thread);
    if (!has_groups)
        return;
    /* Bounded, since under a tracer every sync is itself a context switch. */
    struct groups *groups = &thread->groups;
    for (int syncs_left = 2; UNLIKELY(groups_read(groups, groups->at_exit)) && syncs_left;
         syncs_left--)
        groups_sync(groups, NULL, 0, NULL);
    uint64_t ticks = ticks_now();
    /* A switch since the last look will be charged, so the time that it took must be as well. */
    if (LIKELY(!tripwire_saw_switch(tripwire)))
        regions_skip_clock(&thread->regions, ticks);
    else if (from_scratch)
        meter_skip_to_now(thread);
    cpu_fence();
}
