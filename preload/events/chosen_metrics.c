#include "events/chosen_metrics.h"

#include "base/out.h"
#include "base/warnings.h"
#include "events/formulas.h"
#include "events/generic.h"
#include "settings/spelling.h"

bool chosen_metrics_define(struct chosen_metrics *metrics, const char *name,
                           struct meaning *meaning)
{
    if (generic_find(name))
        return false;
    const struct definition *own = definition_find(metrics->settings->metrics, name);
    if (own)
        *meaning = meaning_of(own->text);
    return own || builtin_find(metrics->machine, 0, BUILTIN_METRICS, name, meaning);
}

static struct span find_formula(void *metrics, const char *name)
{
    struct meaning meaning;
    return chosen_metrics_define(metrics, name, &meaning) ? meaning.text : span_of("");
}

struct metric chosen_metrics_prepare(struct chosen_metrics *metrics, const char *name,
                                     struct meaning meaning, const char *modifiers,
                                     const char **mistake)
{
    struct arena *arena = metrics->machine->arena;
    struct metric metric = {.name = name,
                            .formula = span_copy(meaning.text, arena),
                            .unit = span_copy(meaning.unit, arena)};
    /* It is checked as written first, so that the column is the user's. */
    if (!(*mistake = metric_compile(&metric, arena, NULL, 0))) {
        metric.formula = formula_expand(arena, meaning.text, modifiers, find_formula, metrics);
        if (!metric.formula)
            *mistake = "it refers to itself, to metrics more than 8 deep, or exceeds 64 kB";
        else if (metric_compile(&metric, arena, NULL, 0))
            *mistake = "a metric that it uses has a mistake, or they are nested too deeply";
    }
    metric.formula = *mistake ? NULL : metric.formula;
    return metric;
}

/* NULL if there is one of that name already. */
static struct chosen_metric *add(struct chosen_metrics *metrics, struct metric metric)
{
    for (struct chosen_metric *other = metrics->first; other; other = other->next)
        if (same_name(other->metric.name, metric.name))
            return NULL;
    struct chosen_metric *added = ARENA_NEW(metrics->machine->arena, struct chosen_metric, 1);
    if (!added)
        return NULL;
    added->metric = metric;
    LIST_APPEND(metrics->first, metrics->last, added);
    metrics->count++;
    return added;
}

void chosen_metrics_add(struct chosen_metrics *metrics, struct metric metric, const char *base,
                        struct meaning meaning)
{
    struct chosen_metric *added = add(metrics, metric);
    if (!added || strchr(metric.formula, '/') || definition_find(metrics->settings->metrics, base))
        return;
    if (!meaning.description.length) /* on other CPUs it is a plain event */
        builtin_find(metrics->machine, 0, BUILTIN_EVENTS, base, &meaning);
    added->count_description = span_copy(meaning.description, metrics->machine->arena);
}

/* An input that is not counted only makes the value null, so a slip of the pen would go unseen. */
static void warn_of_misspelling(struct arena *arena, const struct definition *own,
                                const char *formula, const struct candidate *events)
{
    for (struct span rest = span_of(formula), name; metric_take_event(&rest, &name);) {
        struct spelling spelling = {.typed = span_copy(span_unquote(name), arena)};
        if (generic_find(spelling.typed) || strchr(spelling.typed, ':'))
            continue;
        for (const struct candidate *event = events; event; event = event->next)
            if (generic_find(event->event.label.name) ||
                same_name(event->event.label.name, spelling.typed))
                spelling_offer(&spelling, event->event.label.name);
        if (spelling.nearest[0] && !same_name(spelling.nearest, spelling.typed))
            warning_add("%s: the metric '%s' needs '%s', which is not counted; did you mean '%s'?",
                        own->origin, own->name, spelling.typed, spelling.nearest);
    }
}

static void add_own(struct chosen_metrics *metrics, const struct definition *own,
                    const struct candidate *events)
{
    struct arena *arena = metrics->machine->arena;
    const char *mistake;
    struct metric metric =
        chosen_metrics_prepare(metrics, own->name, meaning_of(own->text), "", &mistake);
    if (mistake) {
        warning_add("%s: the metric '%s' is left out: %s", own->origin, own->name, mistake);
        return;
    }
    warn_of_misspelling(arena, own, metric.formula, events);
    metric.formula = formula_respell(arena, span_of(metric.formula), events) ?: metric.formula;
    add(metrics, metric);
}

/* Where the events are there in several scopes, the narrower ones show theirs in the name. */
static void add_automatic(struct chosen_metrics *metrics, const struct ini_entry *entry,
                          const struct candidate *events)
{
    static const char suffixes[][3] = {
        [SCOPE_ALL] = "", [SCOPE_USER] = ":u", [SCOPE_KERNEL] = ":k"};
    struct arena *arena = metrics->machine->arena;
    struct meaning meaning = meaning_of(entry->value);
    const char *formulas[LENGTH_OF(suffixes)];
    int count = 0;
    for (size_t scope = 0; scope < LENGTH_OF(suffixes); scope++) {
        formulas[scope] = formula_for_events(arena, meaning.text, events, scope);
        count += formulas[scope] != NULL;
    }
    for (size_t scope = 0; scope < LENGTH_OF(suffixes); scope++) {
        if (!formulas[scope])
            continue;
        const char *name =
            arena_format(arena, "%s%s", entry->name, count > 1 ? suffixes[scope] : "");
        add(metrics, (struct metric){.name = name,
                                     .formula = formulas[scope],
                                     .unit = span_copy(meaning.unit, arena)});
    }
}

/* It has the source and scope of its parts. */
static void add_derived(struct plan *plan, const struct chosen_metric *chosen)
{
    size_t part = 0;
    while (part + 1 < plan->event_count && !metric_uses(&chosen->metric, part))
        part++;
    struct event_label *label = &plan->derived[plan->derived_count++];
    *label = plan->events[part].label;
    label->name = chosen->metric.name;
    label->description = chosen->count_description;
    plan->metrics[plan->metric_count++] = chosen->metric;
}

static void compile_all(struct chosen_metrics *metrics, struct plan *plan)
{
    struct arena *arena = metrics->machine->arena;
    const char **names = ARENA_NEW(arena, const char *, plan->event_count);
    plan->metrics = ARENA_NEW(arena, struct metric, metrics->count);
    plan->derived = ARENA_NEW(arena, struct event_label, metrics->count);
    if (!names || !plan->metrics || !plan->derived)
        return;
    for (size_t i = 0; i < plan->event_count; i++)
        names[i] = plan->events[i].label.name;
    for (struct chosen_metric *each = metrics->first; each; each = each->next)
        if (each->count_description &&
            !metric_compile(&each->metric, arena, names, plan->event_count))
            add_derived(plan, each);
    for (struct chosen_metric *each = metrics->first; each; each = each->next)
        if (!each->count_description &&
            !metric_compile(&each->metric, arena, names, plan->event_count))
            plan->metrics[plan->metric_count++] = each->metric;
}

void chosen_metrics_finish(struct chosen_metrics *metrics, const struct candidate *events,
                           struct plan *plan)
{
    struct arena *arena = metrics->machine->arena;
    for (const struct definition *own = metrics->settings->metrics; own; own = own->next)
        add_own(metrics, own, events);
    for (const struct ini_entry *entry = events ? builtin_automatic_metrics(arena) : NULL; entry;
         entry = entry->next)
        add_automatic(metrics, entry, events);
    compile_all(metrics, plan);
}
