#include "merge/regions.h"

#include "cli.h"

struct report_region *tree_counterpart(struct report_tree *tree, struct arena *arena,
                                       struct report_region **place,
                                       const struct report_region *region)
{
    while (*place && (*place)->depth >= region->depth)
        *place = (*place)->parent;
    if (region->depth != (*place ? (*place)->depth + 1 : 0))
        return NULL; /* an ancestor was missing */
    struct report_region *found =
        arena ? cli_need(report_tree_region(tree, arena, *place, region->name))
              : report_tree_find(tree, *place, region->name);
    *place = found ?: *place;
    return found;
}

const char *region_path_text(struct arena *arena, const struct report_region *region)
{
    size_t size = 0;
    for (const struct report_region *up = region; up; up = up->parent)
        size += strlen(up->name) + 1;
    char *first = CLI_NEW(arena, char, size) + size;
    for (const struct report_region *up = region; up; up = up->parent) {
        *--first = up == region ? '\0' : '/';
        first -= strlen(up->name);
        memcpy(first, up->name, strlen(up->name));
    }
    return first;
}

size_t measure_named(const struct report *report, const char *name)
{
    for (size_t i = 0; i <= report->event_count; i++)
        if (strcmp(measure_label(report, i)->name, name) == 0)
            return i;
    return NO_MEASURE;
}
