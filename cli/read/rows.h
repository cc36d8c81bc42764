/* Reads a report's figures: its counts, regions and threads. */
#pragma once

#include "read/document.h"
#include "report/report.h"

/* Where a document's events go among those of the report that is being filled. */
struct event_map {
    const struct event_label *events; /* the document's own */
    const double *shares;             /* their running shares */
    size_t count;
    const size_t *slots; /* NULL: each keeps its position */
};

static inline size_t event_map_slot(const struct event_map *map, size_t event)
{
    return map->slots ? map->slots[event] : event;
}

/* A thread's regions share memory with the report's where they are the same. */
void rows_read(struct cursor *cursor, const struct document *document, const struct event_map *map,
               struct report *report);

/* A list of objects shaped like threads. */
struct report_thread *rows_read_threads(struct cursor *cursor, const struct event_map *map,
                                        size_t event_count);

/* A merged report's spread: a list shaped like regions, with one for the totals at the path []. */
void rows_read_spread(struct cursor *cursor, const struct event_map *map,
                      struct report_region *totals, struct report_tree *regions);

/* Zeroed, and in no tree. */
struct report_region *region_new(struct arena *arena, size_t event_count);
