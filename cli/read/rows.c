#include "read/rows.h"

#include "cli.h"
#include "read/figures.h"

#include <limits.h>

struct reader {
    struct cursor *cursor;
    const struct event_map *map;
    size_t event_count, next_event;
    const struct count *whole; /* the process's: a row without running shares has theirs */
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

static const struct count *whole_of(const struct reader *reader, size_t event)
{
    return reader->whole ? &reader->whole[event] : NULL;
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
    bool is_spread = reader->spread_totals;
    struct key key;
    size_t slot;
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        if (cursor_null(cursor))
            continue;
        else if (key_is(key, "path"))
            region = read_path(cursor, tree);
        else if (key_is(key, "calls"))
            figures->calls = cursor_count(cursor);
        else if (key_is(key, "wall_ns"))
            stats_read(cursor, &figures->wall);
        else if (key_is(key, "counts"))
            for (cursor_enter(cursor, '{'); next_event(reader, &slot);)
                stats_read(cursor, &figures->events[slot]);
        else
            cursor_skip(cursor);
    stats_complete(&figures->wall, cursor->arena, figures->calls, is_spread);
    for (size_t i = 0; i < reader->event_count; i++)
        stats_complete(&figures->events[i], cursor->arena, figures->calls, is_spread);
    return region ?: reader->spread_totals;
}

static void move_stats(struct stats *into, struct arena *arena, struct stats *from)
{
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
        count_weigh(&figures->wall.total, NULL, ns);
        move_stats(&region->wall, cursor->arena, &figures->wall);
        for (size_t i = 0; i < reader->event_count; i++) {
            count_weigh(&figures->events[i].total, whole_of(reader, i), ns);
            move_stats(&region->events[i], cursor->arena, &figures->events[i]);
        }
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
        read_each_count(reader, row->counts, count_read);
    else if (key_is(key, "running"))
        read_each_count(reader, row->counts, count_read_share);
    else if (key_is(key, "regions"))
        read_own_regions(reader, &row->regions);
    else
        cursor_skip(cursor);
}

/* Stands in for a CPU time that the report does not give. */
static uint64_t task_clock_in(const struct event_map *map, const struct count *counts)
{
    for (size_t i = 0; i < map->count; i++)
        if (strcmp(map->events[i].name, "task-clock") == 0)
            return counts[event_map_slot(map, i)].value;
    return 0;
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
        row->cpu_ns = row->cpu_ns ?: task_clock_in(reader->map, row->counts);
        for (size_t i = 0; i < reader->event_count; i++)
            count_weigh(&row->counts[i], whole_of(reader, i), row->cpu_ns);
    }
    return first;
}

void rows_read(struct cursor *cursor, const struct document *document, const struct event_map *map,
               struct report *report)
{
    struct reader reader = {.cursor = cursor, .map = map, .event_count = report->event_count};
    report->counts = CLI_NEW(cursor->arena, struct count, report->event_count);
    if (document_seek(document, PART_COUNTS, cursor))
        read_each_count(&reader, report->counts, count_read);
    report->process.cpu_ns = report->process.cpu_ns ?: task_clock_in(map, report->counts);
    for (size_t i = 0; i < map->count; i++) {
        struct count *count = &report->counts[event_map_slot(map, i)];
        count_set_share(count, map->shares[i]);
        count_weigh(count, NULL, report->process.cpu_ns);
    }
    reader.whole = report->counts;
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
