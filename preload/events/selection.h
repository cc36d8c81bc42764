/* Expands an event list into the events that can be counted, its metrics, and what is dropped. */
#pragma once

#include "base/table.h"
#include "events/candidate.h"
#include "events/machine.h"

struct selected_metric {
    struct metric metric; /* not compiled yet */
    const char *origin;   /* where the user defined it, or NULL */
    struct selected_metric *next;
};

/* Set `machine` and `settings` and zero the rest. */
struct selection {
    struct machine *machine;
    const struct settings *settings;

    struct candidate *events, *last_event; /* the selected ones, in the user's order */
    size_t event_count;
    struct selected_metric *metrics, *last_metric;
    size_t metric_count;
    struct dropped *dropped, *last_dropped;
    bool wants_defaults;

    struct table candidates, expanded_sets; /* by name, with modifiers */
    unsigned brace_count, suggestion_count;
};

void selection_add_list(struct selection *selection, const char *list);

/* Adds the default events. Hardware ones that the machine lacks are left out without a word. */
void selection_add_defaults(struct selection *selection);

void selection_drop(struct selection *selection, const char *name, const char *reason);

/* Adds a metric unless there is one of that name. */
void selection_add_metric(struct selection *selection, struct metric metric, const char *origin);
