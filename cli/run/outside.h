/* Counts a program's totals from this process, for when the library cannot do it from within. */
#pragma once

#include "report/report.h"
#include "run/launch.h"

struct outside {
    const struct plan *plan;
    /* For each event and type of core; -1 where there is no counter. NULL: none at all. */
    int (*descriptors)[MAX_CORE_TYPES];
};

/* Opens counters that the next child inherits, and that start when it executes its program. */
void outside_open(struct outside *outside, struct arena *arena);

/*
 * Fills in the process, events, counts and metrics of `report`, and closes the counters. An event
 * without a counter comes from the kernel's accounting if that has it, and is else unknown.
 */
void outside_finish(struct outside *outside, struct arena *arena, const struct outcome *outcome,
                    struct report *report);
