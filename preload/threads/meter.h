/*
 * Joins a thread's counters to its regions. Regions are charged from a meter_start to the next
 * meter_stop, so whatever a marker does in between is charged to none. What no read can bracket,
 * the few instructions from the last read of one marker to the first of the next, is `own_cost`.
 */
#pragma once

#include "threads/thread.h"

/* Starting is tried only so often, since under a tracer every sync is itself a context switch. */
enum { METER_TRIES = 4 };

ALWAYS_INLINE bool meter_has_groups(void)
{
    return channels.count != channels.first_grouped;
}

/* Starts the clock and the lazy channels afresh. */
void meter_skip_to_now(struct thread *thread);

/* What the grouped events have counted between the last marker and this one. */
ALWAYS_INLINE struct movement meter_movement(const struct thread *thread, enum marker_entry entry)
{
    return (struct movement){thread->groups.at_exit, thread->groups.at_entry,
                             thread->own_cost[entry]};
}

/* How a marker gets at the grouped events. */
enum meter_mode { METER_NO_GROUPS, METER_ANY_GROUPS, METER_DIRECT_GROUPS };

/* What the first instructions of a marker have read. */
struct meter_reading {
    uint64_t ticks;
    uint32_t touched, is_irregular; /* as the groups have them */
};

ALWAYS_INLINE struct meter_reading meter_read(struct thread *thread, enum meter_mode mode)
{
    struct groups *groups = &thread->groups;
    if (mode == METER_NO_GROUPS)
        return (struct meter_reading){.ticks = ticks_now()};
    cpu_fence();
    uint64_t ticks = mode == METER_DIRECT_GROUPS ? cpu_ticks() : ticks_now();
    uint32_t touched = groups_read(groups, AT_ENTRY, mode == METER_DIRECT_GROUPS);
    return (struct meter_reading){ticks, touched, groups->is_irregular};
}

ALWAYS_INLINE bool meter_is_quiet(const struct thread *thread, struct meter_reading reading)
{
    return LIKELY(!(reading.touched | reading.is_irregular)) &&
           LIKELY(tripwire_is_quiet(&thread->software.tripwire));
}

/* What meter_charge does when the meter is not quiet. */
void meter_charge_slowly(struct thread *thread, struct meter_reading reading,
                         enum marker_entry entry);

ALWAYS_INLINE void meter_charge(struct thread *thread, struct meter_reading reading,
                                enum marker_entry entry, bool has_groups)
{
    if (!meter_is_quiet(thread, reading)) {
        meter_charge_slowly(thread, reading, entry);
        return;
    }
    regions_advance_clock(&thread->regions, reading.ticks);
    if (has_groups)
        regions_advance_grouped(&thread->regions, meter_movement(thread, entry));
}

ALWAYS_INLINE void meter_stop(struct thread *thread, enum marker_entry entry, bool has_groups)
{
    meter_charge(thread, meter_read(thread, has_groups ? METER_ANY_GROUPS : METER_NO_GROUPS), entry,
                 has_groups);
}

/* The last instructions of a marker with groups. If the kernel has come in between, it fails:
 * then call meter_catch_up and try again. */
ALWAYS_INLINE bool meter_try_start_groups(struct thread *thread, bool is_direct)
{
    struct groups *groups = &thread->groups;
    cpu_fence();
    uint32_t touched = groups_read(groups, AT_EXIT, is_direct);
    uint64_t ticks = is_direct ? cpu_ticks() : ticks_now();
    if (UNLIKELY(touched || tripwire_saw_switch(&thread->software.tripwire)))
        return false;
    regions_skip_clock(&thread->regions, ticks);
    cpu_fence();
    return true;
}

void meter_catch_up(struct thread *thread, bool from_scratch);

/* Both, for groups of any kind. */
void meter_start_groups(struct thread *thread, bool from_scratch);

/* `from_scratch` if the meter was not just stopped, or the library has since done real work. */
ALWAYS_INLINE void meter_start(struct thread *thread, bool from_scratch, bool has_groups)
{
    if (has_groups)
        meter_start_groups(thread, from_scratch);
    else if (from_scratch)
        meter_skip_to_now(thread);
}
