#include "settings/settings.h"

#include "base/out.h"
#include "base/warnings.h"
#include "settings/config_file.h"
#include "settings/options.h"
#include "settings/spelling.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PREFIX "PMC_"

enum { MAX_DEFINITIONS = 1000 };

/* What the user has said, before it is parsed. */
struct loader {
    struct settings *settings;
    struct arena *arena;
    struct config_file file;
    const char *variables[OPTION_COUNT]; /* PMC_NAME=value */
    const struct ini_entry *keys[OPTION_COUNT];
};

static int option_index(struct span name)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (span_is(name, option_table[i].name))
            return i;
    return -1;
}

static void offer_options(struct spelling *spelling)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        spelling_offer(spelling, option_table[i].name);
}

/* Other programs use the prefix too, so only a near miss is worth a warning. */
static void warn_of_variable(struct span name, struct arena *arena)
{
    struct spelling spelling = {.typed = span_copy(name, arena)};
    offer_options(&spelling);
    spelling_offer(&spelling, "config");
    for (char *letter = spelling.nearest; *letter; letter++)
        *letter -= 'a' - 'A';
    if (spelling.nearest[0] && strcmp(spelling.nearest, spelling.typed) != 0)
        warning_add(PREFIX "%s is not a setting; did you mean " PREFIX "%s?", spelling.typed,
                    spelling.nearest);
}

static void collect_variables(struct loader *loader)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (**variable != PREFIX[0] || strncmp(*variable, PREFIX, strlen(PREFIX)) != 0)
            continue;
        struct span value = span_of(*variable + strlen(PREFIX)), name = span_take(&value, "=");
        int option = option_index(name);
        if (option < 0)
            warn_of_variable(name, loader->arena);
        else if (name.start[name.length] == '=' && !loader->variables[option])
            loader->variables[option] = *variable;
    }
}

static void collect_key(struct loader *loader, const struct ini_entry *entry)
{
    bool has_prefix = span_is((struct span){entry->name, strlen(PREFIX)}, PREFIX);
    struct spelling spelling = {.typed = entry->name + (has_prefix ? strlen(PREFIX) : 0)};
    int option = option_index(span_of(spelling.typed));
    if (option < 0) {
        offer_options(&spelling);
        warning_add("%s:%u: '%s' is not a setting; %s%s%s", loader->file.path, entry->line,
                    entry->name, spelling.nearest[0] ? "did you mean '" : "remove it",
                    spelling.nearest, spelling.nearest[0] ? "'?" : "");
        return;
    }
    if (loader->keys[option])
        warning_add("%s:%u: '%s' replaces its value from line %u; keep only one", loader->file.path,
                    entry->line, entry->name, loader->keys[option]->line);
    loader->keys[option] = entry;
}

const struct definition *definition_find(const struct definition *list, const char *name)
{
    while (list && !same_name(list->name, name))
        list = list->next;
    return list;
}

static void add_definition(struct loader *loader, struct definition **link,
                           const struct ini_entry *entry)
{
    size_t count = 0;
    for (; *link && !same_name((*link)->name, entry->name); count++)
        link = &(*link)->next;
    if (*link)
        warning_add("%s:%u: '%s' replaces its value from %s; keep only one", loader->file.path,
                    entry->line, entry->name, (*link)->origin);
    else if (count == MAX_DEFINITIONS)
        warning_add("%s: entries of [%s] past the limit of %d are ignored", loader->file.path,
                    entry->section, MAX_DEFINITIONS);
    else
        *link = ARENA_NEW(loader->arena, struct definition, 1);
    if (!*link)
        return;
    (*link)->name = entry->name;
    (*link)->text = entry->value;
    (*link)->origin = arena_format(loader->arena, "%s:%u", loader->file.path, entry->line);
}

static void collect_entries(struct loader *loader)
{
    const char *unknown_section = NULL;
    for (const struct ini_entry *entry = loader->file.entries; entry; entry = entry->next) {
        if (!entry->section[0] || same_name(entry->section, "pmcinject")) {
            collect_key(loader, entry);
        } else if (same_name(entry->section, "sets")) {
            add_definition(loader, &loader->settings->sets, entry);
        } else if (same_name(entry->section, "metrics")) {
            add_definition(loader, &loader->settings->metrics, entry);
        } else if (entry->section != unknown_section) {
            unknown_section = entry->section;
            warning_add("%s:%u: section [%s] is ignored; use [pmcinject], [sets] or [metrics]",
                        loader->file.path, entry->line, entry->section);
        }
    }
}

/* An empty value asks for the default. Returns NULL, or what is expected instead. */
static const char *apply_value(struct loader *loader, int option, const char *text)
{
    return text[0] ? option_table[option].parse(loader->settings, loader->arena, text) : NULL;
}

static void apply_option(struct loader *loader, int option)
{
    const char *variable = loader->variables[option], *expected;
    if (variable) {
        struct span value = span_unquote(span_of(strchr(variable, '=') + 1));
        expected = apply_value(loader, option, span_copy(value, loader->arena));
        if (!expected)
            return;
        warning_add("%.*s is ignored: expected %s", 200, variable, expected);
    }
    const struct ini_entry *key = loader->keys[option];
    if (key && (expected = apply_value(loader, option, key->value)))
        warning_add("%s:%u: %s = %.*s is ignored: expected %s", loader->file.path, key->line,
                    key->name, 200, key->value, expected);
}

/* PAPI allows EVENT=instant and EVENT=delta; every count here is a difference. */
static const char *papi_events(struct arena *arena)
{
    struct span list = span_unquote(span_of(getenv("PAPI_EVENTS") ?: ""));
    char *events = list.length ? arena_copy_text(arena, list.start, list.length) : NULL;
    for (char *at = events; at && (at = strchr(at, '=')); at++) {
        size_t length = strcspn(at, "," BLANKS);
        if (span_is((struct span){at, length}, "=instant") ||
            span_is((struct span){at, length}, "=delta"))
            memset(at, ' ', length);
    }
    return events;
}

void settings_load(struct settings *settings, struct arena *arena, const char *program_events)
{
    *settings = (struct settings){0};
    struct loader loader = {.settings = settings, .arena = arena};
    /* In a setuid program the environment, and so any file that it leads to, is the caller's. */
    if (!getauxval(AT_SECURE)) {
        collect_variables(&loader);
        loader.file = config_file_load(arena);
        collect_entries(&loader);
    }
    for (int option = 0; option < OPTION_COUNT; option++)
        apply_option(&loader, option);
    if (!settings->events && settings->markers & MARKERS_PAPI)
        settings->events = papi_events(arena);
    settings->events = settings->events ?: program_events;
}
