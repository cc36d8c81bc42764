/*
 * One thread's region tree and its stack of open regions. It reads no counter: the caller says how
 * far each channel has moved, then what begins or ends. The regions_try_ functions are the markers'
 * fast path: they touch no new memory, and change nothing that matters if they return false.
 */
#pragma once

#include "regions/region.h"

enum { REGIONS_LIMIT = 200000, REGION_DEPTH_LIMIT = 1000, OPEN_REGIONS_LIMIT = 1 << 17 };

enum frame_kind {
    FRAME_CALL,
    FRAME_REENTRY, /* of a name that is open further down: a call, with nothing to measure */
    FRAME_PAUSED,  /* begun during a pause: only there for its end; `region` is the one below */
};

struct frame {
    struct region *region;
    struct name *name;
    uint64_t start;   /* on the regions' clock */
    uint8_t kind;     /* an enum frame_kind */
    uint8_t readings; /* how often it has been recorded while open; the caller counts them */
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
    /* The grouped channels have not moved since `top` began, and its `starts` lack them. */
    bool top_is_fresh;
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

/* Records that as one call of the region `text`, which is charged nothing of its own. */
void regions_record_so_far(struct regions *regions, const struct frame *frame, const char *text);

/* Forgets all so far of that name's regions and those inside them; of all if it is NULL. */
void regions_reset(struct regions *regions, const char *text);

struct region *regions_find_child(const struct regions *regions, const struct name *name);

ALWAYS_INLINE int64_t *regions_starts_of(const struct regions *regions, const struct frame *frame)
{
    return regions->starts + (size_t)(frame - regions->frames) * channels.count;
}

ALWAYS_INLINE void regions_note_grouped_starts(struct regions *regions)
{
    int64_t *starts = regions_starts_of(regions, regions->top);
    const int64_t *values = regions->values;
    for (size_t c = channels.first_grouped, end = channels.count; c != end; c++)
        starts[c] = values[c];
    regions->top_is_fresh = false;
}

/* How far the grouped channels, of which there must be one, have moved: `to` - `from` - `less`. */
struct movement {
    const uint64_t *from, *to;
    const int64_t *less;
};

/*
 * Charges `region` with the movement, from channel `c` on. With `is_whole_call`, that is also all
 * of a finished call. Returns 0, or the channel at which it has stopped for want of an `arena`.
 */
ALWAYS_INLINE size_t regions_charge_grouped(struct regions *regions, struct region *region,
                                            struct movement movement, size_t c, bool is_whole_call,
                                            struct arena *arena)
{
    size_t end = channels.count;
    int64_t *values = regions->values;
    struct region_channel *channel = &region->channels[c];
    do {
        int64_t change = (int64_t)(movement.to[c] - movement.from[c]) - movement.less[c];
        if (is_whole_call && !region_add_quiet_count(channel, arena, change))
            return c;
        values[c] += change;
        channel->self += change;
    } while (channel++, ++c != end);
    return 0;
}

ALWAYS_INLINE void regions_advance_grouped(struct regions *regions, struct movement movement)
{
    if (regions->top_is_fresh)
        regions_note_grouped_starts(regions);
    regions_charge_grouped(regions, regions->top->region, movement, channels.first_grouped, false,
                           NULL);
}

ALWAYS_INLINE void regions_push(struct regions *regions, struct name *name, struct region *region,
                                bool has_groups)
{
    struct frame *frame = ++regions->top;
    *frame = (struct frame){region, name, regions->now, name->open ? FRAME_REENTRY : FRAME_CALL, 0};
    COMPILER_BARRIER(); /* a report from a signal handler trusts the frame once this is set */
    name->open = region;
    if (has_groups)
        regions_note_grouped_starts(regions);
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
    tally_add_moments(&region->quiet, region->last_quiet_ticks, 1);
    frame->name->open = NULL;
    if (!has_groups)
        return;
    const int64_t *starts = regions_starts_of(regions, frame), *values = regions->values;
    for (size_t c = channels.first_grouped, end = channels.count; c != end; c++)
        region_add_quiet_count(&region->channels[c], regions->arena, values[c] - starts[c]);
}

/* With groups, this one may touch new memory after all. */
ALWAYS_INLINE bool regions_try_end(struct regions *regions, const char *text, bool has_groups)
{
    struct frame *frame = regions->top;
    if (UNLIKELY(frame <= regions->noisy_top || !name_matches(frame->name, text) ||
                 frame->name->ignored))
        return false;
    if (LIKELY(frame->kind == FRAME_CALL) &&
        LIKELY(histogram_add_to_existing(&frame->region->quiet.histogram,
                                         regions->now - frame->start, 1)))
        regions_finish_quiet_call(regions, frame, has_groups);
    else if (frame->kind == FRAME_REENTRY)
        frame->region->reentries++;
    else
        return false;
    regions->top = frame - 1;
    return true;
}

/*
 * These two spare a region with no marker inside it the bookkeeping of its grouped channels, and
 * call no function. The first must be followed by the second or by regions_advance_grouped; the
 * second by regions_charge_grouped for the whole call of the region that it returns.
 */
ALWAYS_INLINE bool regions_try_begin_fresh(struct regions *regions, const char *text)
{
    struct name *name = regions->last_begun->successor;
    if (name_is_near_page_end(name, text) || UNLIKELY(!name_matches(name, text)) ||
        UNLIKELY(name->open || name->ignored || regions->top == regions->last_frame ||
                 name->last_region->parent != regions->top->region))
        return false;
    regions->last_begun = name;
    regions_push(regions, name, name->last_region, false);
    return regions->top_is_fresh = true;
}

ALWAYS_INLINE struct region *regions_try_end_fresh(struct regions *regions, const char *text)
{
    struct region *region = regions->top->region;
    if (!regions->top_is_fresh || name_is_near_page_end(regions->top->name, text) ||
        UNLIKELY(!regions_try_end(regions, text, false)))
        return NULL;
    regions->top_is_fresh = false;
    return region;
}
