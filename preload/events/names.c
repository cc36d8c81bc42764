#include "events/names.h"

#include "base/out.h"
#include "events/builtin.h"
#include "events/generic.h"
#include "events/pfm.h"
#include "events/sysfs.h"
#include "events/tracepoint.h"
#include "settings/spelling.h"

struct walk {
    struct machine *machine;
    name_visitor *visit;
    void *context;
};

static void walk_generic(struct walk *walk)
{
    for (const struct generic_event *event = generic_events;
         event < generic_events + generic_event_count; event++)
        walk->visit(walk->context,
                    event->type == PERF_TYPE_SOFTWARE ? NAME_SOFTWARE : NAME_HARDWARE, event->name,
                    span_of(event->description));
    for (size_t i = 0; i < CACHE_EVENT_COUNT; i++) {
        struct cache_event event;
        cache_event_get(i, &event);
        walk->visit(walk->context, NAME_HARDWARE, event.name, span_of(event.description));
    }
}

static void walk_definitions(struct walk *walk, const struct definition *definition,
                             enum name_kind kind)
{
    for (; definition; definition = definition->next)
        walk->visit(walk->context, kind, definition->name, span_of(definition->text));
}

/* The common layer describes every portable name, so those come even where they are undefined. */
static void walk_builtin(struct walk *walk, const char *section_kind, enum name_kind kind)
{
    for (const struct ini_entry *entry = builtin_entries(walk->machine); entry;
         entry = entry->next) {
        struct meaning meaning;
        if (!builtin_is_kind(entry, section_kind))
            continue;
        bool is_common = builtin_is_common(entry);
        bool is_defined = builtin_find(walk->machine, 0, section_kind, entry->name, &meaning);
        if (strncmp(entry->name, "PAPI_", strlen("PAPI_")) == 0)
            walk->visit(walk->context, NAME_PRESET, entry->name, meaning.description);
        else if (is_common || is_defined)
            walk->visit(walk->context, kind == NAME_HARDWARE && !is_common ? NAME_VENDOR : kind,
                        entry->name, meaning.description);
    }
}

static void walk_sysfs_event(void *context, const char *pmu, const char *event)
{
    struct walk *walk = context;
    char name[PATH_SIZE];
    walk->visit(walk->context, NAME_PMU, format_into(name, sizeof name, "%s/%s/", pmu, event),
                span_of(""));
}

static void walk_vendor_event(void *context, const char *name, const char *description)
{
    struct walk *walk = context;
    walk->visit(walk->context, NAME_VENDOR, name, span_of(description));
}

static void walk_tracepoint(void *context, const char *name)
{
    struct walk *walk = context;
    walk->visit(walk->context, NAME_TRACEPOINT, name, span_of(""));
}

static void walk_plain_names(struct walk *walk, const struct settings *settings)
{
    walk_generic(walk);
    walk_definitions(walk, settings->sets, NAME_SET);
    walk_definitions(walk, settings->metrics, NAME_METRIC);
    sysfs_visit_events(walk_sysfs_event, walk);
    pfm_visit_events(walk->machine, walk_vendor_event, walk);
}

void names_visit(struct machine *machine, const struct settings *settings, name_visitor *visit,
                 void *context)
{
    struct walk walk = {machine, visit, context};
    walk_plain_names(&walk, settings);
    walk_builtin(&walk, BUILTIN_EVENTS, NAME_HARDWARE);
    walk_builtin(&walk, BUILTIN_SETS, NAME_SET);
    walk_builtin(&walk, BUILTIN_METRICS, NAME_METRIC);
    tracepoint_visit("*:*", walk_tracepoint, &walk);
}

static void offer(void *spelling, enum name_kind kind, const char *name, struct span description)
{
    (void)kind, (void)description;
    spelling_offer(spelling, name);
}

const char *names_explain_unknown(struct machine *machine, const struct settings *settings,
                                  const char *name)
{
    struct spelling spelling = {.typed = name};
    struct walk walk = {machine, offer, &spelling};
    struct span suffix = span_of(name);
    const char *prefix = span_copy(span_take(&suffix, ":"), machine->arena);
    bool may_be_tracepoint = suffix.length && name[0] >= 'a' && !strchr(suffix.start, ':');
    if (suffix.length && generic_find(prefix))
        return arena_format(machine->arena,
                            "'%s' is no modifier; use u for user space or k for the "
                            "kernel",
                            suffix.start);
    if (same_name(name, "duration_time") || same_name(name, "user_time") ||
        same_name(name, "system_time"))
        return "it is a timer of the perf tool's own, not an event; every report has the wall "
               "time, "
               "and task-clock is the CPU time";
    walk_plain_names(&walk, settings);
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next)
        spelling_offer(&spelling, entry->name);
    for (size_t i = 0; i < generic_event_count; i++)
        spelling_offer(&spelling, generic_events[i].alias);
    if (may_be_tracepoint)
        tracepoint_visit("*:*", walk_tracepoint, &walk);
    if (spelling.nearest[0])
        return arena_format(machine->arena, "unknown event; did you mean '%s'?", spelling.nearest);
    const char *obstacle = may_be_tracepoint ? tracepoint_obstacle() : NULL;
    if (obstacle)
        return arena_format(machine->arena, "if this is a tracepoint: %s", obstacle);
    obstacle = strpbrk(name, "_.") && !may_be_tracepoint ? pfm_obstacle(machine) : NULL;
    if (obstacle)
        return arena_format(machine->arena,
                            "unknown event, and %s; give a vendor's event by its code, as in "
                            "cpu/event=0x3c,umask=0/",
                            obstacle);
    return "unknown event; `pmcinject list` shows the names";
}
