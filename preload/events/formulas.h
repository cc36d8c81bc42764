/* Fits formulas to the names under which their events are counted, as reports recompute them. */
#pragma once

#include "events/candidate.h"

/* The formula with `modifiers` added to each event that has none of its own. */
const char *formula_with_modifiers(struct arena *arena, const char *formula, const char *modifiers);

/*
 * A formula over generic names, rewritten for those of `events` that stand for them. NULL unless
 * all are there with that scope and on the same types of core.
 */
const char *formula_for_events(struct arena *arena, const char *formula,
                               const struct candidate *events, enum event_scope scope);
