/* Packs events into as few groups as really run. */
#pragma once

#include "events/candidate.h"
#include "events/machine.h"

/*
 * Fills the plan's groups. `candidates` are its events, in the same order, and its metrics are
 * compiled. Where they fit, the events of a {...} stay together, and then those of each metric.
 */
void grouping_build(struct plan *plan, struct machine *machine,
                    struct candidate *const *candidates);
