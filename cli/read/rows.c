#include "read/rows.h"

#include "cli.h"

#include <limits.h>

/* A file has only the running share. It is kept as parts of this, times the row's milliseconds. */
enum { SHARE_PARTS = 1000000 };

struct reader {
    struct cursor *cursor;
    const struct event_map *map;
    size_t event_count, next_event;
    struct report_region *spread_totals; /* not NULL while reading a spread */
    /* The report's own regions and their text: the only thread of a process repeats them. */
    const struct report_tree *all_regions;
    struct key all_regions_text;
};

struct report_region *region_new(struct arena *arena, size_t event_count)
{
    return cli_need(
        arena_alloc(arena, sizeof(struct report_region) + event_count * sizeof(struct stats)));
}

/* Steps to the next member that names an event, and gives its slot. */
static bool next_event(struct reader *reader, size_t *slot)
{
    const struct event_map *map = reader->map;
    for (struct key key; cursor_next_member(reader->cursor, &key); cursor_skip(reader->cursor))
        for (size_t tried = 0; tried < map->count; tried++) {
            size_t event = reader->next_event;
            reader->next_event = event + 1 < map->count ? event + 1 : 0;
            if (key_is(key, map->events[event].name)) {
                *slot = event_map_slot(map, event);
                return true;
            }
        }
    return false;
}

static void read_value(struct cursor *cursor, struct count *count)
{
    count->known = !cursor_null(cursor);
    count->value = count->known ? cursor_count(cursor) : 0;
}

static void read_share(struct cursor *cursor, struct count *count)
{
    double share = cursor_null(cursor) ? 1 : cursor_real(cursor);
    count->enabled_ns = SHARE_PARTS;
    count->running_ns = (uint64_t)(MIN(share, 1) * SHARE_PARTS + 0.5);
}

/* So that a sum's running share is the mean of its parts', by their time. */
static void weigh(struct count *count, uint64_t ns)
{
    if (count->known && !count->enabled_ns)
        count->enabled_ns = count->running_ns = SHARE_PARTS;
    uint64_t weight = MAX(ns / SHARE_PARTS, 1);
    count->enabled_ns *= weight;
    count->running_ns *= weight;
}

/* Returns the number of samples in it. */
static uint64_t read_histogram(struct cursor *cursor, struct histogram *histogram)
{
    uint64_t samples = 0;
    for (cursor_enter(cursor, '['); cursor_next_element(cursor);) {
        cursor_enter(cursor, '[');
        uint64_t value = cursor_next_element(cursor) ? cursor_count(cursor) : 0;
        uint64_t count = cursor_next_element(cursor) ? cursor_count(cursor) : 0;
        if (!count || cursor_next_element(cursor))
            cursor_fail(cursor, "a histogram holds pairs of a value and a count");
        histogram_add(histogram, cursor->arena, value, count);
        samples += count;
    }
    return samples;
}

struct stats_extras {
    double stddev;
    uint64_t binned;
};

static void read_stats_member(struct cursor *cursor, struct key key, struct stats *stats,
                              struct stats_extras *extras)
{
    if (key_is(key, "total"))
        read_value(cursor, &stats->total);
    else if (cursor_null(cursor))
        return;
    else if (key_is(key, "self") || key_is(key, "max_rank"))
        stats->self = cursor_count(cursor);
    else if (key_is(key, "min"))
        stats->min = cursor_count(cursor);
    else if (key_is(key, "max"))
        stats->max = cursor_count(cursor);
    else if (key_is(key, "mean"))
        stats->mean = cursor_real(cursor);
    else if (key_is(key, "stddev"))
        extras->stddev = cursor_real(cursor);
    else if (key_is(key, "samples"))
        stats->samples = cursor_count(cursor);
    else if (key_is(key, "running"))
        read_share(cursor, &stats->total);
    else if (key_is(key, "histogram"))
        extras->binned = read_histogram(cursor, &stats->histogram);
    else
        cursor_skip(cursor);
}

static void read_stats(struct reader *reader, struct stats *stats)
{
    struct cursor *cursor = reader->cursor;
    struct stats_extras extras = {0};
    struct key key;
    if (cursor_null(cursor))
        return;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        read_stats_member(cursor, key, stats, &extras);
    stats->samples = stats->samples ?: extras.binned;
    /* A spread has the standard deviation of a sample, and no histogram. */
    uint64_t degrees = stats->samples - (reader->spread_totals && stats->samples);
    stats->squared_deviations = extras.stddev * extras.stddev * (double)degrees;
    if (reader->spread_totals || extras.binned)
        return;
    if (stats->min != stats->max)
        cursor_fail(cursor, "a histogram is missing, and percentiles cannot be merged without it");
    histogram_add(&stats->histogram, cursor->arena, stats->min, stats->samples);
}

/* NULL for the empty path. */
static struct report_region *read_path(struct cursor *cursor, struct report_tree *tree)
{
    struct report_region *region = NULL;
    for (cursor_enter(cursor, '['); cursor_next_element(cursor);)
        region = cli_need(report_tree_region(tree, cursor->arena, region, cursor_text(cursor)));
    return region;
}

/* The members may come in any order, so the figures wait in `figures` until the path is known. */
static struct report_region *read_region(struct reader *reader, struct report_tree *tree,
                                         struct report_region *figures)
{
    struct cursor *cursor = reader->cursor;
    struct report_region *region = NULL;
    struct key key;
    size_t slot;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        if (key_is(key, "path"))
            region = read_path(cursor, tree);
        else if (key_is(key, "calls"))
            figures->calls = cursor_count(cursor);
        else if (key_is(key, "wall_ns"))
            read_stats(reader, &figures->wall);
        else if (key_is(key, "counts"))
            for (cursor_enter(cursor, '{'); next_event(reader, &slot);)
                read_stats(reader, &figures->events[slot]);
        else
            cursor_skip(cursor);
    return region ?: reader->spread_totals;
}

static void move_stats(struct stats *into, struct arena *arena, struct stats *from, uint64_t ns)
{
    weigh(&from->total, ns);
    /* A path can come twice where names differ only in how a byte was escaped. */
    if (into->total.known)
        stats_add(into, arena, from);
    else
        *into = *from;
    *from = (struct stats){0};
}

static void read_regions(struct reader *reader, struct report_tree *tree)
{
    struct cursor *cursor = reader->cursor;
    struct report_region *figures = region_new(cursor->arena, reader->event_count);
    for (cursor_enter(cursor, '['); cursor_next_element(cursor); figures->calls = 0) {
        struct report_region *region = read_region(reader, tree, figures);
        if (!region) {
            cursor_fail(cursor, "a region has no path");
            return;
        }
        uint64_t ns = figures->wall.total.value;
        region->calls += figures->calls;
        move_stats(&region->wall, cursor->arena, &figures->wall, ns);
        for (size_t i = 0; i < reader->event_count; i++)
            move_stats(&region->events[i], cursor->arena, &figures->events[i], ns);
    }
}

static void read_own_regions(struct reader *reader, struct report_tree *tree)
{
    struct cursor *cursor = reader->cursor;
    struct key all = reader->all_regions_text;
    cursor_peek(cursor);
    if (all.length && (size_t)(cursor->end - cursor->at) >= all.length &&
        memcmp(cursor->at, all.text, all.length) == 0) {
        *tree = *reader->all_regions;
        cursor->at += all.length;
    } else {
        read_regions(reader, tree);
    }
}

static void read_each_count(struct reader *reader, struct count *counts,
                            void (*read)(struct cursor *, struct count *))
{
    size_t slot;
    for (cursor_enter(reader->cursor, '{'); next_event(reader, &slot);)
        read(reader->cursor, &counts[slot]);
}

static void read_thread_member(struct reader *reader, struct key key, struct report_thread *row)
{
    struct cursor *cursor = reader->cursor;
    if (cursor_null(cursor))
        return;
    if (key_is(key, "tid"))
        row->tid = (int)(cursor_count(cursor) & INT_MAX);
    else if (key_is(key, "name"))
        row->name = cursor_text(cursor);
    else if (key_is(key, "thread_count") || key_is(key, "processes"))
        row->thread_count = cursor_count(cursor);
    else if (key_is(key, "cpu_ns"))
        row->cpu_ns = cursor_count(cursor);
    else if (key_is(key, "wall_ns"))
        row->wall_ns = cursor_count(cursor);
    else if (key_is(key, "note"))
        row->note = cursor_text(cursor);
    else if (key_is(key, "counts"))
        read_each_count(reader, row->counts, read_value);
    else if (key_is(key, "running"))
        read_each_count(reader, row->counts, read_share);
    else if (key_is(key, "regions"))
        read_own_regions(reader, &row->regions);
    else
        cursor_skip(cursor);
}

static struct report_thread *read_threads(struct reader *reader)
{
    struct cursor *cursor = reader->cursor;
    struct report_thread *first = NULL, **link = &first;
    struct key key;
    for (cursor_enter(cursor, '['); cursor_next_element(cursor); link = &(*link)->next) {
        struct report_thread *row = *link = CLI_NEW(cursor->arena, struct report_thread, 1);
        row->name = "";
        row->thread_count = 1;
        row->counts = CLI_NEW(cursor->arena, struct count, reader->event_count);
        row->regions.event_count = reader->event_count;
        for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
            read_thread_member(reader, key, row);
        for (size_t i = 0; i < reader->event_count; i++)
            weigh(&row->counts[i], row->cpu_ns);
    }
    return first;
}

void rows_read(struct cursor *cursor, const struct document *document, const struct event_map *map,
               struct report *report)
{
    struct reader reader = {.cursor = cursor, .map = map, .event_count = report->event_count};
    report->counts = CLI_NEW(cursor->arena, struct count, report->event_count);
    if (document_seek(document, PART_COUNTS, cursor))
        read_each_count(&reader, report->counts, read_value);
    if (document_seek(document, PART_RUNNING, cursor))
        read_each_count(&reader, report->counts, read_share);
    for (size_t i = 0; i < report->event_count; i++)
        weigh(&report->counts[i], report->process.cpu_ns);
    report->regions = (struct report_tree){.event_count = report->event_count};
    if (document_seek(document, PART_REGIONS, cursor)) {
        reader.all_regions = &report->regions;
        reader.all_regions_text = (struct key){cursor->at, cursor->end - cursor->at};
        read_regions(&reader, &report->regions);
    }
    report->threads = document_seek(document, PART_THREADS, cursor) ? read_threads(&reader) : NULL;
}

struct report_thread *rows_read_threads(struct cursor *cursor, const struct event_map *map,
                                        size_t event_count)
{
    return read_threads(&(struct reader){.cursor = cursor, .map = map, .event_count = event_count});
}

void rows_read_spread(struct cursor *cursor, const struct event_map *map,
                      struct report_region *totals, struct report_tree *regions)
{
    struct reader reader = {
        .cursor = cursor, .map = map, .event_count = regions->event_count, .spread_totals = totals};
    read_regions(&reader, regions);
}
