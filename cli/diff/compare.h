/* Two merged reports side by side: pairs.c matches their figures, limits.c judges, table.c shows.
 */
#pragma once

#include "merge/merge.h"

enum { BEFORE, AFTER };

struct side {
    const char *path;
    struct merged *merged;
    struct writer writer;
};

/* The wall time or an event, in the total or in one region. */
struct change {
    const struct event_label *label;
    const struct stats *runs[2]; /* a sample for each run; NULL where it is not known */
    const struct limit *exceeded;
};

/* The total, or a region of either report. */
struct pair {
    const char *path; /* joined with slashes; "" for the total */
    bool is_total;
    const struct report_region *regions[2]; /* NULL for the total, and where it is missing */
    struct change *changes;                 /* one for each of the comparison's measures */
    bool is_over;
};

/* One --fail-over. */
struct limit {
    const char *text, *subject; /* as typed; and without the percentage */
    double percent;
};

struct comparison {
    struct arena arena;
    struct side sides[2];
    struct limit *limits;
    size_t limit_count;
    bool unabridged;
    struct pair *pairs; /* the total first */
    size_t pair_count, measure_count;
};

void comparison_pair(struct comparison *comparison);

/* The growth in percent: infinite from 0, NAN unless both sides are known. */
double percent_change(double before, double after);
double change_percent(const struct change *change);

/* Exits if the text is no limit. */
struct limit limit_parse(struct arena *arena, const char *text);

/* Marks the changes that are over a limit, and counts them. Exits if a limit cannot be checked. */
size_t limits_apply(struct comparison *comparison);

void comparison_write(struct comparison *comparison, size_t over);
