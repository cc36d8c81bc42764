/* --exact: one pass of the program for each group of events that the CPU can count at once. */
#pragma once

#include "report/report.h"

/* Each pass's event list, ending with NULL. Itself NULL if one pass counts everything. */
const char **exact_passes(const struct plan *plan, struct arena *arena);

/* Gives the merged passes what no single one knows of: all metrics, and what was dropped. */
void exact_complete(struct report *report, const struct plan *plan, struct arena *arena);
