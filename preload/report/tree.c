#include "report/tree.h"

#include <string.h>

struct path {
    const struct report_region *parent;
    const char *name;
};

static bool has_path(const void *item, const void *key)
{
    const struct report_region *region = item;
    const struct path *path = key;
    return region->parent == path->parent && strcmp(region->name, path->name) == 0;
}

static uint64_t path_hash(const struct report_region *parent, const char *name)
{
    return hash_text(hash_word(0, (uintptr_t)parent), name);
}

struct report_region *report_tree_find(const struct report_tree *tree,
                                       const struct report_region *parent, const char *name)
{
    return table_find(&tree->by_path, path_hash(parent, name), has_path,
                      &(struct path){parent, name});
}

static void append(struct report_region **first, struct report_region **last,
                   struct report_region *region)
{
    *(*last ? &(*last)->next_sibling : first) = region;
    *last = region;
}

struct report_region *report_tree_region(struct report_tree *tree, struct arena *arena,
                                         struct report_region *parent, const char *name)
{
    struct report_region *region = report_tree_find(tree, parent, name);
    if (region)
        return region;
    region = arena_alloc(arena, sizeof *region + tree->event_count * sizeof(struct stats));
    if (!region || !(region->name = arena_copy_text(arena, name, strlen(name))) ||
        !table_add(&tree->by_path, arena, path_hash(parent, name), region))
        return NULL;
    region->parent = parent;
    region->depth = parent ? parent->depth + 1 : 0;
    if (parent)
        append(&parent->first_child, &parent->last_child, region);
    else
        append(&tree->first, &tree->last, region);
    tree->region_count++;
    return region;
}

void report_tree_add(struct report_tree *into, struct arena *arena, const struct report_tree *from)
{
    struct report_region *sum = NULL;
    report_tree_foreach (region, from) {
        while (sum && sum->depth >= region->depth)
            sum = sum->parent;
        sum = report_tree_region(into, arena, sum, region->name);
        if (!sum)
            return;
        sum->calls += region->calls;
        stats_add(&sum->wall, arena, &region->wall);
        for (size_t i = 0; i < from->event_count; i++)
            stats_add(&sum->events[i], arena, &region->events[i]);
    }
}

struct report_region *report_region_next(const struct report_region *region)
{
    if (region->first_child)
        return region->first_child;
    while (region && !region->next_sibling)
        region = region->parent;
    return region ? region->next_sibling : NULL;
}
