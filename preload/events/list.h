/* The syntax of an event list: a,b:u,{c,d}:k,pmu/x=1,y=2/u. Blanks and ; separate as commas do. */
#pragma once

#include "settings/span.h"

struct list_item {
    struct span name;      /* as written */
    struct span base;      /* without its modifiers */
    struct span modifiers; /* its own; empty if it has none */
    struct span inherited; /* the modifiers after the } that encloses it */
    bool in_braces, opens_braces;
};

/* Set `rest` and zero the others. */
struct list_reader {
    struct span rest;
    struct span inherited;
    bool in_braces;
    const char *mistake; /* the first; reading goes on as well as it can */
};

/* False at the end of the list. */
bool list_next(struct list_reader *reader, struct list_item *item);

/* An item for a single name. */
struct list_item list_item_of(struct span name);
