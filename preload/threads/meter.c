#include "threads/meter.h"

static uint32_t markers_run(const struct thread *thread)
{
    return thread_sequence(thread) / 2;
}

/* A group that was off the counters has not counted the markers' instructions either. */
static void refund_own_cost(struct thread *thread, enum marker_entry entry)
{
    for (size_t c = channels.first_grouped; c < channels.count; c++)
        if (thread->changes[channels.first_missed + channels.group_of[c]])
            regions_advance_channel(&thread->regions, c, thread->own_cost[entry][c]);
}

void meter_charge_slowly(struct thread *thread, uint64_t ticks, bool groups_need_sync,
                         enum marker_entry entry)
{
    struct regions *regions = &thread->regions;
    int64_t *changes = thread->changes;
    struct own_time own = {ticks, ticks};
    bool changed = !tripwire_is_quiet(&thread->software.tripwire) &&
                   software_sync(&thread->software, changes, &own, markers_run(thread));
    int64_t elapsed = regions_ticks_since(regions, own.from);
    if (elapsed > 0)
        regions_advance_clock(regions, own.from);
    elapsed = MAX(elapsed, 0);
    regions_skip_clock(regions, own.to);
    changes[CHANNEL_CPU] = MAX(changes[CHANNEL_CPU], -elapsed);
    if (groups_need_sync && groups_sync(&thread->groups, changes, elapsed + changes[CHANNEL_CPU],
                                        &thread->software.rate)) {
        refund_own_cost(thread, entry);
        changed = true;
    }
    if (changed)
        regions_advance_lazy(regions, changes);
}

void meter_skip_to_now(struct thread *thread)
{
    uint64_t ticks = ticks_now();
    struct own_time own = {ticks, ticks};
    if (!tripwire_is_quiet(&thread->software.tripwire))
        software_sync(&thread->software, thread->regions.scratch, &own, markers_run(thread));
    regions_skip_clock(&thread->regions, own.to);
}
