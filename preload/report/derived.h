/* Events that take several counters, such as PAPI_DP_OPS: a formula gives their counts. */
#pragma once

#include "report/report.h"

/* The plan's derived event at `index`, from the values of its counted ones. Never negative. */
struct count derived_count(const struct plan *plan, size_t index, const double *values);

/*
 * Turns them from metrics into events, after the others, in a report of the plan's events. Regions
 * get their total and self, but no figures of single calls. Without memory they stay metrics.
 */
void derived_add_to(struct report *report, const struct plan *plan, struct arena *arena);
