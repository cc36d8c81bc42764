/* The metrics of a plan: those that the event list names, the user's own, and automatic ones. */
#pragma once

#include "events/builtin.h"
#include "events/candidate.h"

struct chosen_metric {
    struct metric metric;          /* not compiled yet */
    const char *count_description; /* not NULL if it is a derived event */
    struct chosen_metric *next;
};

/* Set `machine` and `settings` and zero the rest. */
struct chosen_metrics {
    struct machine *machine;
    const struct settings *settings;
    struct chosen_metric *first, *last;
    size_t count;
};

/* Whether `name` is a metric, the user's or a built-in one. A generic event's name never is. */
bool chosen_metrics_define(struct chosen_metrics *metrics, const char *name,
                           struct meaning *meaning);

/*
 * The metric, with a formula over events alone, each with `modifiers`. If it has a mistake, the
 * formula is NULL and `*mistake` names the column.
 */
struct metric chosen_metrics_prepare(struct chosen_metrics *metrics, const char *name,
                                     struct meaning meaning, const char *modifiers,
                                     const char **mistake);

/* Adds one that the event list names. A built-in one that is a plain sum is a derived event. */
void chosen_metrics_add(struct chosen_metrics *metrics, struct metric metric, const char *base,
                        struct meaning meaning);

/* Adds the user's metrics and the automatic ones, and compiles all for the plan's `events`. */
void chosen_metrics_finish(struct chosen_metrics *metrics, const struct candidate *events,
                           struct plan *plan);
