#include "events/builtin.h"

#include "base/out.h"

#include <fnmatch.h>

#define INCLUDE(file) ".incbin \"config/" file "\"\n"

EMBED(automatic_metrics_text, INCLUDE("automatic.ini"));
EMBED(definitions_text, INCLUDE("common.ini") INCLUDE("automatic.ini") INCLUDE("papi.ini")
                            INCLUDE("intel.ini") INCLUDE("amd.ini") INCLUDE("arm.ini"));

struct meaning meaning_of(const char *value)
{
    struct span rest = span_of(value);
    struct span text = span_trim(span_take(&rest, "|"));
    struct span description = span_trim(span_take(&rest, "|"));
    return (struct meaning){text, description, span_trim(rest)};
}

const struct ini_entry *builtin_automatic_metrics(struct arena *arena)
{
    return ini_text_parse(arena, span_of(automatic_metrics_text), "config/automatic.ini");
}

const struct ini_entry *builtin_entries(struct machine *machine)
{
    if (!machine->definitions)
        machine->definitions = ini_text_parse(machine->arena, span_of(definitions_text), "config/");
    return machine->definitions;
}

bool builtin_is_kind(const struct ini_entry *entry, const char *kind)
{
    const char *dot = strchr(entry->section, '.');
    return dot && strcmp(dot + 1, kind) == 0;
}

bool builtin_is_common(const struct ini_entry *entry)
{
    return strncmp(entry->section, "common.", strlen("common.")) == 0;
}

static bool matches_any(const char *patterns, const char *identity)
{
    for (struct span rest = span_of(patterns); rest.length;) {
        char pattern[64];
        struct span word = span_take(&rest, BLANKS);
        if (fnmatch(format_into(pattern, sizeof pattern, "%.*s", SPAN_ARGUMENTS(word)), identity,
                    0) == 0)
            return true;
    }
    return false;
}

/* [cpus] holds `layers = patterns`, and the first match decides. */
static const char *layers_of(struct machine *machine, size_t core)
{
    const char *identity = machine_identity(machine, core), **layers = &machine->cores[core].layers;
    for (const struct ini_entry *entry = builtin_entries(machine); entry && !*layers;
         entry = entry->next)
        if (strcmp(entry->section, "cpus") == 0 && matches_any(entry->value, identity))
            *layers = arena_format(machine->arena, "%s common", entry->name);
    return *layers = *layers ?: "common";
}

/* How many layers come before the entry's own; SIZE_MAX if the CPU does not have that one. */
static size_t rank_of(const struct ini_entry *entry, const char *layers)
{
    struct span rest = span_of(layers);
    for (size_t rank = 0; rest.length; rank++) {
        struct span layer = span_take(&rest, " ");
        if (strncmp(entry->section, layer.start, layer.length) == 0 &&
            entry->section[layer.length] == '.')
            return rank;
    }
    return SIZE_MAX;
}

/* An empty text hides a later layer's. The description and unit may come from a later one. */
bool builtin_find(struct machine *machine, size_t core, const char *kind, const char *name,
                  struct meaning *meaning)
{
    size_t text_rank = SIZE_MAX, description_rank = SIZE_MAX;
    *meaning = meaning_of("");
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next) {
        if (!same_name(entry->name, name) || !builtin_is_kind(entry, kind))
            continue;
        size_t rank = rank_of(entry, layers_of(machine, core));
        struct meaning found = meaning_of(entry->value);
        if (rank < text_rank)
            text_rank = rank, meaning->text = found.text;
        if (rank < description_rank && found.description.length) {
            description_rank = rank;
            meaning->description = found.description;
            meaning->unit = found.unit;
        }
    }
    return meaning->text.length > 0;
}
