#include "regions/region.h"

#include "counters/counters.h"

struct region *region_new(struct arena *arena, struct region *parent, struct name *name)
{
    struct region *region =
        arena_alloc(arena, sizeof *region + channels.count * sizeof(struct region_channel));
    if (!region)
        return NULL;
    region->parent = parent;
    region->name = name;
    region->depth = parent ? parent->depth + 1 : 0;
    region_clear(region);
    return region;
}

void region_clear(struct region *region)
{
    tally_clear(&region->quiet);
    region->self_ticks = region->last_quiet_ticks = region->last_ended = 0;
    region->reentries = region->quiet_before_last_noisy = 0;
    for (size_t c = 0; c < channels.count; c++) {
        struct region_channel *channel = &region->channels[c];
        tally_clear(&channel->tally);
        channel->sum = channel->self = channel->last = 0;
        channel->repeats = 0;
    }
}

int64_t region_running_ticks(const int64_t *values, size_t channel)
{
    int64_t missed = values[channels.first_missed + channels.group_of[channel]];
    return missed && missed >= values[CHANNEL_CPU] ? NEVER_RAN : values[CHANNEL_CPU] - missed;
}

uint64_t region_estimate(const int64_t *values, size_t channel)
{
    return group_estimate(&channels.groups[channels.group_of[channel]], MAX(values[channel], 0),
                          (double)values[CHANNEL_CPU],
                          (double)region_running_ticks(values, channel));
}

void region_add_noisy_call(struct region *region, struct arena *arena, const int64_t *values)
{
    region->quiet_before_last_noisy = region->quiet.samples;
    for (size_t c = 0; c < channels.count; c++) {
        struct region_channel *channel = &region->channels[c];
        region_settle_repeats(channel, arena);
        channel->sum += channel->last = values[c];
        if (c < channels.first_missed)
            tally_add(&channel->tally, arena, values[c], 1);
        else if (c >= channels.first_grouped && region_running_ticks(values, c) != NEVER_RAN)
            tally_add(&channel->tally, arena, region_estimate(values, c), 1);
    }
}

uint64_t region_calls(const struct region *region)
{
    return region->quiet.samples + region->channels[CHANNEL_WALL].tally.samples + region->reentries;
}

static void add_ticks(int64_t *values, uint64_t ticks)
{
    values[CHANNEL_WALL] += (int64_t)ticks;
    values[CHANNEL_CPU] += (int64_t)ticks;
}

void region_add_totals_to(const struct region *region, int64_t *values)
{
    add_ticks(values, region->quiet.sum);
    for (size_t c = 0; c < channels.count; c++)
        values[c] += region->channels[c].sum +
                     region->channels[c].last * (int64_t)region->channels[c].repeats;
}

void region_add_self_to(const struct region *region, int64_t *values)
{
    add_ticks(values, region->self_ticks);
    for (size_t c = 0; c < channels.count; c++)
        values[c] += region->channels[c].self;
}

void region_add_last_call_to(const struct region *region, int64_t *values)
{
    bool was_quiet = region->quiet.samples > region->quiet_before_last_noisy;
    if (was_quiet)
        add_ticks(values, region->last_quiet_ticks);
    for (size_t c = was_quiet ? channels.first_grouped : 0; c < channels.count; c++)
        values[c] += region->channels[c].last;
}
