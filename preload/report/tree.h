/* Regions with finished figures, by path: one thread's, or many added together. */
#pragma once

#include "base/table.h"
#include "report/stats.h"

struct report_region {
    const char *name;
    struct report_region *parent;                                  /* NULL at the top */
    struct report_region *first_child, *last_child, *next_sibling; /* in order of first use */
    size_t depth;                                                  /* 0 at the top */
    uint64_t calls;
    struct stats wall;
    struct stats events[]; /* in the order of the report's events */
};

/* Set `event_count`; the rest starts zeroed. */
struct report_tree {
    size_t event_count, region_count;
    struct report_region *first, *last; /* the top level */
    struct table by_path;
};

/* Finds or adds the region `name` under `parent`, copying the name. NULL without memory. */
struct report_region *report_tree_region(struct report_tree *tree, struct arena *arena,
                                         struct report_region *parent, const char *name);

/* The region `name` under `parent`, or NULL. */
struct report_region *report_tree_find(const struct report_tree *tree,
                                       const struct report_region *parent, const char *name);

/* Adds every region of `from` to the one with the same path. `into` may have further events. */
void report_tree_add(struct report_tree *into, struct arena *arena, const struct report_tree *from);

/* The next region, parents before their children; NULL after the last. */
struct report_region *report_region_next(const struct report_region *region);

#define report_tree_foreach(region, tree) \
    for (struct report_region *region = (tree)->first; region; region = report_region_next(region))
