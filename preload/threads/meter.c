#include "threads/meter.h"

/* A sync may find that a group can no longer be read in user space. */
static bool sync_groups(struct thread *thread, int64_t *changes, int64_t cpu_ticks)
{
    bool any_missed = groups_sync(&thread->groups, changes, cpu_ticks, &thread->software.rate);
    if (!thread->groups.is_direct && thread_gate(thread) & GATE_DIRECT)
        thread->gate &= ~GATE_DIRECT;
    return any_missed;
}

static uint32_t markers_run(const struct thread *thread)
{
    return thread_sequence(thread) / 2;
}

/* A group that has missed all of the time since the last marker gets no count for it either. */
static void take_back_missed(struct thread *thread, enum marker_entry entry, int64_t cpu_ticks)
{
    struct movement moved = meter_movement(thread, entry);
    for (size_t c = channels.first_grouped; c < channels.count; c++)
        if (thread->changes[channels.first_missed + channels.group_of[c]] >= MAX(cpu_ticks, 1))
            regions_advance_channel(&thread->regions, c,
                                    moved.less[c] - (int64_t)(moved.to[c] - moved.from[c]));
}

/* Brings the clock and the software channels up to `ticks`, or a little later, and returns the
 * ticks of CPU time that this has added. `changed` is set if `changes` are left to be charged. */
static int64_t charge_time(struct thread *thread, uint64_t ticks, bool *changed)
{
    struct regions *regions = &thread->regions;
    int64_t *changes = thread->changes;
    struct own_time own = {ticks, ticks};
    *changed = !tripwire_is_quiet(&thread->software.tripwire) &&
               software_sync(&thread->software, changes, &own, markers_run(thread));
    int64_t elapsed = regions_ticks_since(regions, own.from);
    if (elapsed > 0)
        regions_advance_clock(regions, own.from);
    elapsed = MAX(elapsed, 0);
    regions_skip_clock(regions, own.to);
    changes[CHANNEL_CPU] = MAX(changes[CHANNEL_CPU], -elapsed);
    return elapsed + changes[CHANNEL_CPU];
}

void meter_charge_slowly(struct thread *thread, struct meter_reading reading,
                         enum marker_entry entry)
{
    if (reading.touched)
        groups_repair(&thread->groups, AT_ENTRY);
    if (meter_has_groups())
        regions_advance_grouped(&thread->regions, meter_movement(thread, entry));
    bool changed;
    int64_t cpu_ticks = charge_time(thread, reading.ticks, &changed);
    if ((reading.touched || reading.is_irregular) &&
        sync_groups(thread, thread->changes, cpu_ticks)) {
        take_back_missed(thread, entry, cpu_ticks);
        changed = true;
    }
    if (changed)
        regions_advance_lazy(&thread->regions, thread->changes);
}

void meter_skip_to_now(struct thread *thread)
{
    uint64_t ticks = ticks_now();
    struct own_time own = {ticks, ticks};
    if (!tripwire_is_quiet(&thread->software.tripwire))
        software_sync(&thread->software, thread->regions.scratch, &own, markers_run(thread));
    regions_skip_clock(&thread->regions, own.to);
}

void meter_catch_up(struct thread *thread, bool from_scratch)
{
    bool changed = false;
    if (from_scratch)
        meter_skip_to_now(thread);
    else if (tripwire_saw_switch(&thread->software.tripwire))
        charge_time(thread, ticks_now(), &changed); /* the open regions have waited too */
    if (changed)
        regions_advance_lazy(&thread->regions, thread->changes);
    sync_groups(thread, NULL, 0);
}

void meter_start_groups(struct thread *thread, bool from_scratch)
{
    if (from_scratch && !tripwire_is_quiet(&thread->software.tripwire))
        meter_skip_to_now(thread);
    for (int tries = 1; UNLIKELY(!meter_try_start_groups(thread, false)); tries++) {
        if (tries == METER_TRIES) {
            groups_repair(&thread->groups, AT_EXIT);
            break;
        }
        meter_catch_up(thread, from_scratch);
    }
}
