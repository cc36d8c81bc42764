/*
 * One thread's region tree and its stack of open regions. It reads no counter: the caller says how
 * far each channel has moved, then what begins or ends. The regions_try_ functions are the markers'
 * fast path: they touch no new memory, and change nothing that matters if they return false.
 */
#pragma once

#include "regions/region.h"

enum { REGIONS_LIMIT = 200000, REGION_DEPTH_LIMIT = 1000, OPEN_REGIONS_LIMIT = 1 << 17 };

struct frame {
    struct region *region;
    struct name *name;
    uint64_t start;  /* on the regions' clock */
    bool is_reentry; /* of a name that is open further down: a call, with nothing to measure */
};

/* What has gone wrong, for the report's warnings. */
enum region_trouble {
    TROUBLE_NULL_NAME = 1,
    TROUBLE_TOO_MANY = 2,
    TROUBLE_TOO_DEEP = 4,
};

struct regions {
    struct frame *top; /* frames[0] is the root, which is always open */
    /* Frames above this one have been quiet so far, and have no lazy channels in `starts`. */
    struct frame *noisy_top;
    struct frame *last_frame;
    /* The regions' clock is the ticks less `skipped`: the library's own time, and pauses. */
    uint64_t now, skipped;
    struct name *last_begun;
    struct frame *frames;
    int64_t *values; /* by channel: how far each has moved beyond following the clock */
    int64_t *starts; /* `values` as each frame began */
    struct arena *arena;
    struct names names;
    struct table by_parent_and_name;
    struct region *root, *newest;
    size_t repeating_paths;
    unsigned troubles;
    int64_t *scratch;
};

/* False without memory. */
bool regions_init(struct regions *regions, struct arena *arena);

ALWAYS_INLINE bool regions_any_open(const struct regions *regions)
{
    return regions->top != regions->frames;
}

/* Charges the time up to `ticks` to the open regions. */
ALWAYS_INLINE void regions_advance_clock(struct regions *regions, uint64_t ticks)
{
    uint64_t now = ticks - regions->skipped;
    regions->top->region->self_ticks += now - regions->now;
    regions->now = now;
}

/* Charges the time up to `ticks` to no region. */
ALWAYS_INLINE void regions_skip_clock(struct regions *regions, uint64_t ticks)
{
    regions->skipped = ticks - regions->now;
}

/* The ticks since the last of these two; negative if the thread's new CPU has a clock that lags. */
ALWAYS_INLINE int64_t regions_ticks_since(const struct regions *regions, uint64_t ticks)
{
    return (int64_t)(ticks - regions->skipped - regions->now);
}

ALWAYS_INLINE void regions_advance_channel(struct regions *regions, size_t channel, int64_t change)
{
    regions->values[channel] += change;
    regions->top->region->channels[channel].self += change;
}

/* Charges the lazy channels' `changes` to the open regions, and sets them to 0. */
void regions_advance_lazy(struct regions *regions, int64_t *changes);

/* With `is_paused`, the begin and its end are matched but not recorded. */
void regions_begin(struct regions *regions, const char *text, bool is_paused);
void regions_end(struct regions *regions, const char *text);

/* What an open frame has counted so far, into `values`. */
void regions_frame_so_far(const struct regions *regions, const struct frame *frame,
                          int64_t *values);

/* Forgets the finished calls of that name's regions and those inside them; of all if it is NULL. */
void regions_reset(struct regions *regions, const char *text);

struct region *regions_find_child(const struct regions *regions, const struct name *name);

ALWAYS_INLINE int64_t *regions_starts_of(const struct regions *regions, const struct frame *frame)
{
    return regions->starts + (size_t)(frame - regions->frames) * channels.count;
}

ALWAYS_INLINE void regions_push(struct regions *regions, struct name *name, struct region *region,
                                bool has_groups)
{
    struct frame *frame = ++regions->top;
    *frame = (struct frame){region, name, regions->now, name->open != NULL};
    name->open = region;
    if (has_groups) {
        int64_t *starts = regions_starts_of(regions, frame);
        for (size_t c = channels.first_grouped, end = channels.count; c < end; c++)
            starts[c] = regions->values[c];
    }
}

ALWAYS_INLINE bool regions_try_begin(struct regions *regions, const char *text, bool has_groups)
{
    struct name *name = regions->last_begun->successor;
    if (UNLIKELY(!name_matches(name, text))) {
        name = names_find(&regions->names, text);
        if (!name)
            return false;
        regions->last_begun->successor = name;
    }
    regions->last_begun = name;
    struct region *region = name->open;
    if (LIKELY(!region)) {
        region = name->last_region;
        if (UNLIKELY(region->parent != regions->top->region)) {
            region = regions_find_child(regions, name);
            if (!region)
                return false;
            name->last_region = region;
        }
    }
    if (UNLIKELY(name->ignored || regions->top == regions->last_frame))
        return false;
    regions_push(regions, name, region, has_groups);
    return true;
}

/* The part of a quiet call that its histogram has not taken already. */
ALWAYS_INLINE void regions_finish_quiet_call(struct regions *regions, const struct frame *frame,
                                             bool has_groups)
{
    struct region *region = frame->region;
    region->last_ended = regions->now;
    region->last_quiet_ticks = regions->now - frame->start;
    tally_add_moments(&region->quiet, region->last_quiet_ticks);
    frame->name->open = NULL;
    if (!has_groups)
        return;
    const int64_t *starts = regions_starts_of(regions, frame);
    for (size_t c = channels.first_grouped, end = channels.count; c < end; c++) {
        /* Taking out the markers' usual cost can overshoot for a noisy event such as cycles. */
        int64_t value = MAX(regions->values[c] - starts[c], 0);
        region_add_unscaled(&region->channels[c], value);
        tally_add(&region->channels[c].tally, regions->arena, value);
    }
}

/* With groups, this one may touch new memory after all. */
ALWAYS_INLINE bool regions_try_end(struct regions *regions, const char *text, bool has_groups)
{
    struct frame *frame = regions->top;
    if (UNLIKELY(frame <= regions->noisy_top || !name_matches(frame->name, text) ||
                 frame->name->ignored))
        return false;
    if (UNLIKELY(frame->is_reentry))
        frame->region->reentries++;
    else if (LIKELY(histogram_add_to_existing(&frame->region->quiet.histogram,
                                              regions->now - frame->start, 1)))
        regions_finish_quiet_call(regions, frame, has_groups);
    else
        return false;
    regions->top = frame - 1;
    return true;
}
