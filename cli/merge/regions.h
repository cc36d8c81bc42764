/* Finding regions and their figures across reports. */
#pragma once

#include "report/writer.h"

/*
 * The region of `tree` that has the path of `region`, which comes from a report_tree_foreach over
 * another tree. `*place` starts as NULL and is kept between the calls. With an arena, a missing
 * region is added; without, it is NULL.
 */
struct report_region *tree_counterpart(struct report_tree *tree, struct arena *arena,
                                       struct report_region **place,
                                       const struct report_region *region);

/* A region's wall time as measure 0, and its events as the measures after it. */
static inline struct stats *region_measure(const struct report_region *region, size_t measure)
{
    return (struct stats *)(measure ? &region->events[measure - 1] : &region->wall);
}

static inline const struct event_label *measure_label(const struct report *report, size_t measure)
{
    return measure ? &report->events[measure - 1] : &wall_label;
}

/* The names from the top down, joined with slashes. */
const char *region_path_text(struct arena *arena, const struct report_region *region);

/* 0 for "wall_ns", from 1 for an event, or NO_MEASURE. */
size_t measure_named(const struct report *report, const char *name);
#define NO_MEASURE SIZE_MAX
