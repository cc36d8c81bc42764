/* How totals vary from rank to rank, or from run to run. */
#pragma once

#include "merge/regions.h"

/*
 * In each stats of these regions, a sample is the total of one rank or run. There are no
 * histograms, and `self` holds the rank with the highest sample.
 */
struct spread {
    struct report_region *totals; /* of whole processes; it has no name and is in no tree */
    struct report_tree regions;
};

struct spread spread_new(struct arena *arena, size_t event_count);

/* How many ranks or runs it covers. */
uint64_t spread_size(const struct spread *spread);

/* Adds a report's counts and region totals to the sums of one rank or run, but not its wall time.
 */
void spread_tally(struct spread *sums, struct arena *arena, const struct report *report);

/* Takes those sums as one more sample. */
void spread_add_sample(struct spread *spread, struct arena *arena, const struct spread *sums,
                       int rank);

void spread_add(struct spread *spread, struct arena *arena, const struct spread *from);

/* A region that a run never entered cost that run nothing: adds those zeros. */
void spread_add_absences(struct spread *spread);

/* The standard deviation of a sample; NAN for fewer than two. */
double spread_stddev(const struct stats *stats);

/* Half the width of the 95% confidence interval of the mean; NAN for fewer than two samples. */
double spread_margin(const struct stats *stats);

/* The same for the difference of two means; NAN unless both have two samples. */
double spread_margin_between(const struct stats *a, const struct stats *b);

/* The highest sample over the mean; NAN if that is 0. */
double spread_imbalance(const struct stats *stats);
