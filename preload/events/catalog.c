#include "events/catalog.h"

#include "base/macros.h"
#include "events/probe.h"
#include "events/selection.h"

#include <string.h>

struct gatherer {
    struct arena *arena;
    struct table seen;
    struct catalog_entry *first[NAME_KIND_COUNT], *last[NAME_KIND_COUNT];
};

static bool has_name(const void *entry, const void *name)
{
    return strcmp(((const struct catalog_entry *)entry)->name, name) == 0;
}

static void gather(void *context, enum name_kind kind, const char *name, struct span description)
{
    struct gatherer *gatherer = context;
    uint64_t hash = hash_text(0, name);
    if (table_find(&gatherer->seen, hash, has_name, name))
        return;
    struct catalog_entry *entry = ARENA_NEW(gatherer->arena, struct catalog_entry, 1);
    if (!entry)
        return;
    *entry = (struct catalog_entry){.kind = kind,
                                    .name = span_copy(span_of(name), gatherer->arena),
                                    .description = span_copy(description, gatherer->arena)};
    table_add(&gatherer->seen, gatherer->arena, hash, entry);
    LIST_APPEND(gatherer->first[kind], gatherer->last[kind], entry);
}

void catalog_open(struct catalog *catalog, struct arena *arena, const struct settings *settings)
{
    struct gatherer gatherer = {.arena = arena};
    *catalog = (struct catalog){.machine = {.arena = arena}, .settings = settings};
    names_visit(&catalog->machine, settings, gather, &gatherer);
    for (int kind = NAME_KIND_COUNT - 1; kind >= 0; kind--) {
        if (gatherer.last[kind]) {
            gatherer.last[kind]->next = catalog->entries;
            catalog->entries = gatherer.first[kind];
        }
    }
}

const char *catalog_probe(struct catalog *catalog, const struct catalog_entry *entry)
{
    struct selection selection = selection_new(&catalog->machine, catalog->settings);
    /* There are thousands, and closing one takes the kernel 50 ms. */
    catalog->machine.trusts_tracepoints = true;
    selection_add_list(&selection, entry->name);
    return !selection.events && selection.dropped ? selection.dropped->reason : NULL;
}

void catalog_close(struct catalog *catalog)
{
    probes_close(catalog->machine.probes);
}
