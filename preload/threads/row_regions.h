/* The regions of a thread's row, and the warnings about them. */
#pragma once

#include "threads/row.h"

/* Call right after reading the thread's totals into `maker`. An open region counts up to then. */
void row_regions_fill(struct report_tree *tree, struct arena *arena, struct row_maker *maker,
                      const struct thread *thread);

/* Turns what has gone wrong on the thread into warnings; with `is_final`, open regions too. */
void row_regions_warn(const struct thread *thread, bool is_final);
