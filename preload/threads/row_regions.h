/* The regions of a thread's row, and the warnings about them. */
#pragma once

#include "threads/row.h"

/* Call right after reading the thread's totals into `maker`. An open region counts up to then. */
void row_regions_fill(struct report_tree *tree, struct arena *arena, struct row_maker *maker,
                      const struct thread *thread);

/* Turns what has gone wrong on the thread into warnings. `warn_of_open`, unless it is NULL, is
 * told of the regions that are open. */
typedef void warner(const char *format, ...) PRINTF_LIKE(1, 2);
void row_regions_warn(const struct thread *thread, warner *warn_of_open);
