/*
 * The definitions of config/, which are built into the library. A CPU has layers, such as
 * "zen5 zen4 zen common", and a name means what the first layer that defines it says.
 */
#pragma once

#include "events/machine.h"
#include "settings/ini_text.h"

/* The kinds of definition; a layer's sections are [layer.events] and so on. */
#define BUILTIN_EVENTS "events"
#define BUILTIN_METRICS "metrics"
#define BUILTIN_SETS "sets"

/* A value is `text | description | unit`, with as many parts as it needs. */
struct meaning {
    struct span text, description, unit;
};

struct meaning meaning_of(const char *value);

/* What `name` means on that type of core. False if nothing, though it may on another CPU. */
bool builtin_find(struct machine *machine, size_t core, const char *kind, const char *name,
                  struct meaning *meaning);

/* All the definitions, for every CPU. */
const struct ini_entry *builtin_entries(struct machine *machine);

/* Whether the entry is of that kind, in whatever layer. */
bool builtin_is_kind(const struct ini_entry *entry, const char *kind);

/* Whether it is in the layer that all CPUs have, which lists every portable name. */
bool builtin_is_common(const struct ini_entry *entry);

/* The metrics that are added whenever their events are counted. They load without the others. */
const struct ini_entry *builtin_automatic_metrics(struct arena *arena);
