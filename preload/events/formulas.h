/* Rewrites formulas in terms of the names that are counted: reports carry and recompute them. */
#pragma once

#include "events/candidate.h"

/* The formula of the metric called `name`; an empty span if it is no metric. */
typedef struct span formula_finder(void *context, const char *name);

/*
 * The formula with the metrics that it names written out, and with `modifiers` on each event that
 * has none of its own. NULL if that has no end, or exceeds 64 kB.
 */
const char *formula_expand(struct arena *arena, struct span formula, const char *modifiers,
                           formula_finder *find, void *context);

/*
 * A formula over generic names, rewritten for those of `events` that stand for them. NULL unless
 * all are there with that scope and on the same types of core.
 */
const char *formula_for_events(struct arena *arena, struct span formula,
                               const struct candidate *events, enum event_scope scope);

/* The formula with each generic event spelt as in `events`: page-faults for faults, say. */
const char *formula_respell(struct arena *arena, struct span formula,
                            const struct candidate *events);
