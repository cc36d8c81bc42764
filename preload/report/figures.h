/* Numbers as people read them. The texts live in the writer's working memory. */
#pragma once

#include "report/grid.h"

/* 1,234,567 */
const char *figure_exact(struct writer *writer, uint64_t value);

/* Short and not negative: 12.3 ms where the unit is "ns", else 0.25, 1,234,567 or 12.35 M. */
const char *figure_amount(struct writer *writer, double value, const char *unit);

/* A ratio or metric with three significant digits, and its unit. */
const char *figure_ratio(struct writer *writer, double value, const char *unit);

/* The figure, after "~" if it is an estimate. */
const char *figure_marked(struct writer *writer, const char *figure, bool is_estimate);

/* An amount; an estimate as "~1,234 (50%)" with its running share; "n/a" if unknown. */
const char *figure_count(struct writer *writer, const struct count *count, const char *unit);

/* A metric of the selected row, after "~" if it rests on an estimate; "n/a" if unknown. */
const char *figure_metric(struct writer *writer, size_t metric);

/* "1 thread", "1,000 threads". */
const char *figure_plural(struct writer *writer, uint64_t count, const char *noun);

/* The region's name, indented by its depth. */
const char *figure_region_name(struct writer *writer, const struct report_region *region);

/* A grid with a column for each event and metric after these; then a row's cells in them. */
struct grid figures_new_grid(struct writer *writer, const char *const *headings);
void figures_add_counts(struct grid *grid, const struct count *counts, uint64_t wall_ns);
void figures_add_region(struct grid *grid, const struct report_region *region);
