/* Formulas over events, `calls` and `wall_ns`. */
#pragma once

#include "settings/span.h"

struct metric {
    const char *name;
    const char *formula; /* as written; reports carry it, so that merged ones can be recomputed */
    const char *unit;    /* "%", "GHz"..., or "" */
    const struct metric_step *steps;
    size_t step_count;
};

/* The values that a formula can use. NAN stands for one that is not known. */
struct metric_inputs {
    const double *events; /* in the order of the names that it was compiled with */
    double calls, wall_ns;
};

/*
 * Compiles `metric->formula`. Returns NULL, or a message that names the column of the mistake.
 * An event that is not among `event_names` is no mistake: it makes the value unknown.
 */
const char *metric_compile(struct metric *metric, struct arena *arena,
                           const char *const *event_names, size_t event_count);

/* NAN if an input is unknown or the result is not finite. Needs no memory and little stack. */
double metric_evaluate(const struct metric *metric, const struct metric_inputs *inputs);

/* Whether its value depends on the event at that position. */
bool metric_uses(const struct metric *metric, size_t event);

/*
 * Finds the next event in a formula, quotes included, and takes it off `formula`. False at the
 * end. With no list of events to go by, a - between two words is taken to be part of a name.
 */
bool metric_take_event(struct span *formula, struct span *name);
