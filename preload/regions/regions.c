#include "regions/regions.h"

#include <string.h>

enum { FIRST_FRAMES = 8, REPEATING_DEPTH_LIMIT = 16, REPEATING_PATHS_LIMIT = 1000 };

static size_t frame_number(const struct regions *regions, const struct frame *frame)
{
    return frame - regions->frames;
}

static bool resize_stack(struct regions *regions, size_t size)
{
    struct frame *frames = ARENA_NEW(regions->arena, struct frame, size);
    int64_t *starts = ARENA_NEW(regions->arena, int64_t, size * channels.count);
    if (!frames || !starts)
        return false;
    size_t top = frame_number(regions, regions->top);
    if (regions->frames) {
        memcpy(frames, regions->frames, (top + 1) * sizeof *frames);
        memcpy(starts, regions->starts, (top + 1) * channels.count * sizeof *starts);
    }
    regions->noisy_top = frames + frame_number(regions, regions->noisy_top);
    regions->top = frames + top;
    regions->last_frame = frames + size - 1;
    regions->frames = frames;
    regions->starts = starts;
    return true;
}

bool regions_init(struct regions *regions, struct arena *arena)
{
    struct name *nothing = name_of_nothing(arena);
    *regions = (struct regions){
        .arena = arena,
        .last_begun = nothing,
        .root = region_new(arena, NULL, nothing),
        .values = ARENA_NEW(arena, int64_t, channels.count),
        .scratch = ARENA_NEW(arena, int64_t, channels.count),
    };
    if (arena->exhausted || !resize_stack(regions, FIRST_FRAMES))
        return false;
    regions->newest = regions->root;
    *regions->top = (struct frame){.region = regions->root, .name = nothing};
    return true;
}

void regions_advance_lazy(struct regions *regions, int64_t *changes)
{
    while (regions->noisy_top < regions->top) {
        int64_t *starts = regions_starts_of(regions, ++regions->noisy_top);
        for (size_t c = 0; c < channels.first_grouped; c++)
            starts[c] = regions->values[c];
    }
    for (size_t c = CHANNEL_CPU; c < channels.first_grouped; c++) {
        regions_advance_channel(regions, c, changes[c]);
        changes[c] = 0;
    }
}

struct child_key {
    const struct region *parent;
    const struct name *name;
};

static bool is_child(const void *item, const void *key)
{
    const struct region *region = item;
    const struct child_key *child = key;
    return region->parent == child->parent && region->name == child->name;
}

static uint64_t child_hash(const struct region *parent, const struct name *name)
{
    return hash_word((uintptr_t)parent << 16, (uintptr_t)name);
}

struct region *regions_find_child(const struct regions *regions, const struct name *name)
{
    const struct region *parent = regions->top->region;
    return table_find(&regions->by_parent_and_name, child_hash(parent, name), is_child,
                      &(struct child_key){parent, name});
}

static void *refuse(struct regions *regions, enum region_trouble trouble)
{
    regions->troubles |= trouble;
    return NULL;
}

static struct name *find_or_add_name(struct regions *regions, const char *text)
{
    if (!text)
        return refuse(regions, TROUBLE_NULL_NAME);
    struct name *name = names_find(&regions->names, text);
    if (name)
        return name;
    if (regions->names.table.count >= REGIONS_LIMIT)
        return refuse(regions, TROUBLE_TOO_MANY);
    name = names_add(&regions->names, regions->arena, text);
    if (name)
        name->last_region = regions->root; /* no region's parent, so a guess that always fails */
    return name;
}

static struct region *add_child(struct regions *regions, struct name *name)
{
    struct region *parent = regions->top->region;
    if (parent->depth >= REGION_DEPTH_LIMIT)
        return refuse(regions, TROUBLE_TOO_DEEP);
    if (regions->newest->number >= REGIONS_LIMIT)
        return refuse(regions, TROUBLE_TOO_MANY);
    struct region *region = region_new(regions->arena, parent, name);
    if (!region ||
        !table_add(&regions->by_parent_and_name, regions->arena, child_hash(parent, name), region))
        return NULL;
    region->number = regions->newest->number + 1;
    region->next_of_name = name->regions;
    name->regions = region;
    __atomic_store_n(&regions->newest->next, region, __ATOMIC_RELEASE);
    return regions->newest = region;
}

/* The region itself or its nearest ancestor with that name, or NULL. */
static struct region *nearest_named(struct region *region, const struct name *name)
{
    while (region->name != name && region->parent)
        region = region->parent;
    return region->name == name ? region : NULL;
}

/*
 * Regions that keep overlapping (begin B, end A, begin A, end B...) would make the path A/B/A/B...
 * longer with every call. Past a small allowance, a name goes back to its place in the path.
 */
static struct region *find_or_add_child(struct regions *regions, struct name *name)
{
    struct region *region = regions_find_child(regions, name);
    if (region)
        return region;
    struct region *parent = regions->top->region;
    region = name->regions ? nearest_named(parent, name) : NULL;
    if (region && (parent->depth >= REPEATING_DEPTH_LIMIT ||
                   regions->repeating_paths >= REPEATING_PATHS_LIMIT))
        return region;
    regions->repeating_paths += region != NULL;
    return add_child(regions, name);
}

static bool make_room_on_stack(struct regions *regions)
{
    if (regions->top < regions->last_frame)
        return true;
    size_t size = frame_number(regions, regions->last_frame) + 1;
    return size < OPEN_REGIONS_LIMIT ? resize_stack(regions, 2 * size)
                                     : refuse(regions, TROUBLE_TOO_DEEP) != NULL;
}

static void push_paused(struct regions *regions, struct name *name)
{
    struct frame *frame = regions->top + 1;
    *frame = (struct frame){.region = regions->top->region, .name = name, .kind = FRAME_PAUSED};
    regions->top = frame;
    name->paused_frames++;
}

void regions_begin(struct regions *regions, const char *text, bool is_paused)
{
    struct name *name = find_or_add_name(regions, text);
    if (!name)
        return;
    bool has_room = !name->ignored && make_room_on_stack(regions);
    if (has_room && is_paused) {
        push_paused(regions, name);
        return;
    }
    struct region *region = has_room ? name->open ?: find_or_add_child(regions, name) : NULL;
    if (!region) {
        name->ignored++;
        return;
    }
    regions->last_begun = regions->last_begun->successor = name;
    regions_push(regions, name, region, true);
}

void regions_frame_so_far(const struct regions *regions, const struct frame *frame, int64_t *values)
{
    const int64_t *starts = regions_starts_of(regions, frame);
    size_t first_started = frame <= regions->noisy_top ? 0 : channels.first_grouped;
    size_t end_of_started =
        frame == regions->top && regions->top_is_fresh ? channels.first_grouped : channels.count;
    for (size_t c = 0; c < channels.count; c++) {
        int64_t value =
            c >= first_started && c < end_of_started ? regions->values[c] - starts[c] : 0;
        if (c <= CHANNEL_CPU)
            value += (int64_t)(regions->now - frame->start);
        values[c] = MAX(value, 0);
    }
}

static void record_noisy_call(struct regions *regions, const struct frame *frame,
                              struct region *region)
{
    regions_frame_so_far(regions, frame, regions->scratch);
    region_add_noisy_call(region, regions->arena, regions->scratch);
    region->last_ended = regions->now;
}

void regions_record_so_far(struct regions *regions, const struct frame *frame, const char *text)
{
    struct name *name = find_or_add_name(regions, text);
    struct region *region = name ? find_or_add_child(regions, name) : NULL;
    if (region)
        record_noisy_call(regions, frame, region);
}

static void record_call(struct regions *regions, const struct frame *frame)
{
    if (frame->kind == FRAME_PAUSED) {
        frame->name->paused_frames--;
    } else if (frame->kind == FRAME_REENTRY) {
        frame->region->reentries++;
    } else if (frame > regions->noisy_top) {
        histogram_add(&frame->region->quiet.histogram, regions->arena, regions->now - frame->start,
                      1);
        regions_finish_quiet_call(regions, frame, true);
    } else {
        record_noisy_call(regions, frame, frame->region);
        frame->name->open = NULL;
    }
}

static void remove_frame(struct regions *regions, struct frame *frame)
{
    size_t above = regions->top - frame;
    if (above) {
        int64_t *starts = regions_starts_of(regions, frame);
        memmove(frame, frame + 1, above * sizeof *frame);
        memmove(starts, starts + channels.count, above * channels.count * sizeof *starts);
    }
    regions->noisy_top -= frame <= regions->noisy_top;
    for (regions->top--; frame <= regions->top && frame->kind == FRAME_PAUSED; frame++)
        frame->region = frame[-1].region;
}

void regions_end(struct regions *regions, const char *text)
{
    struct frame *frame = regions->top;
    struct name *name =
        text && name_matches(frame->name, text) ? frame->name : find_or_add_name(regions, text);
    if (!name)
        return;
    if (name->ignored) {
        name->ignored--;
    } else if (!name->open && !name->paused_frames) {
        name->was_unmatched = true;
    } else {
        while (frame->name != name)
            frame--;
        record_call(regions, frame);
        remove_frame(regions, frame);
    }
}

void regions_reset(struct regions *regions, const char *text)
{
    const struct name *name = text ? names_find(&regions->names, text) : regions->root->name;
    for (struct region *region = regions->root->next; name && region; region = region->next)
        if (nearest_named(region, name))
            region_clear(region);
    for (struct frame *frame = regions->top; name && frame > regions->frames; frame--) {
        if (nearest_named(frame->region, name)) {
            frame->start = regions->now;
            memcpy(regions_starts_of(regions, frame), regions->values,
                   channels.count * sizeof *regions->values);
        }
    }
}
