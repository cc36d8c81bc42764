/* What can be named in an event list, for `pmcinject list`. The library does not use it. */
#pragma once

#include "events/names.h"

struct catalog_entry {
    enum name_kind kind;
    const char *name;
    const char *description; /* may be empty */
    struct catalog_entry *next;
};

struct catalog {
    struct catalog_entry *entries; /* each name once, in the order of the kinds */
    struct machine machine;
    const struct settings *settings;
};

/* Gathers the names, the user's own sets and metrics among them. Opens no event yet. */
void catalog_open(struct catalog *catalog, struct arena *arena, const struct settings *settings);

/* NULL if this user can count it here (of a set: some of it), else the cause and a remedy. */
const char *catalog_probe(struct catalog *catalog, const struct catalog_entry *entry);

void catalog_close(struct catalog *catalog);
