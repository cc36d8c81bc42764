/* Expands an event list into the events that can be counted, its metrics, and what is dropped. */
#pragma once

#include "base/table.h"
#include "events/chosen_metrics.h"

struct selection {
    struct machine *machine;
    const struct settings *settings;

    struct candidate *events, *last_event; /* the selected ones, in the user's order */
    size_t event_count;
    struct chosen_metrics metrics;
    struct dropped *dropped, *last_dropped;
    bool wants_defaults;
    const struct candidate *missing_default; /* one that is left out although there is a PMU */

    struct table candidates, labels, expanded_sets; /* by name, with modifiers */
    unsigned brace_count, suggestion_count;
};

struct selection selection_new(struct machine *machine, const struct settings *settings);

/* Takes events, sets, metrics, `default` and `none`. */
void selection_add_list(struct selection *selection, const char *list);

void selection_drop(struct selection *selection, const char *name, const char *reason);
