#include "events/selection.h"

#include "base/out.h"
#include "base/warnings.h"
#include "events/generic.h"
#include "events/list.h"
#include "events/names.h"
#include "events/probe.h"
#include "events/resolve.h"
#include "events/tracepoint.h"

enum { MAX_SET_DEPTH = 16, MAX_SUGGESTIONS = 32 };

static struct candidate no_memory = {.written_name = "memory", .problem = "it has run out"};

/* One name of a list, with what it has inherited from the braces and sets around it. */
struct request {
    const char *name, *base, *modifiers;
    unsigned braces;
    const struct request *set; /* the one that it is a member of, or NULL */
};

void selection_drop(struct selection *selection, const char *name, const char *reason)
{
    struct dropped *dropped = ARENA_NEW(selection->machine->arena, struct dropped, 1);
    if (!dropped)
        return;
    *dropped = (struct dropped){.name = name, .reason = reason};
    LIST_APPEND(selection->dropped, selection->last_dropped, dropped);
}

struct selection selection_new(struct machine *machine, const struct settings *settings)
{
    return (struct selection){.machine = machine,
                              .settings = settings,
                              .metrics = {.machine = machine, .settings = settings}};
}

static struct request request_of(struct arena *arena, const struct list_item *item,
                                 const struct request *set)
{
    struct request request = {.name = span_copy(item->name, arena), .modifiers = "", .set = set};
    request.base = request.name;
    if (item->modifiers.length) {
        request.base = span_copy(item->base, arena);
        request.modifiers = span_copy(item->modifiers, arena);
    } else if (item->inherited.length || (set && set->modifiers[0])) {
        request.modifiers =
            item->inherited.length ? span_copy(item->inherited, arena) : set->modifiers;
        request.name = arena_format(arena, "%s:%s", request.base, request.modifiers);
    }
    request.braces = set ? set->braces : 0;
    return request;
}

static struct request member_request(struct arena *arena, struct span name,
                                     const struct request *set)
{
    struct list_item item = list_item_of(name);
    return request_of(arena, &item, set);
}

static bool has_name(const void *candidate, const void *name)
{
    return strcmp(((const struct candidate *)candidate)->written_name, name) == 0;
}

/* Whether `name` was not among `names`, to which it is added. */
static bool is_new(struct selection *selection, struct table *names, const char *name)
{
    uint64_t hash = hash_text(0, name);
    return !table_find(names, hash, table_is_same_text, name) &&
           table_add(names, selection->machine->arena, hash, (void *)name);
}

/* Each search for a near spelling reads every list of names, so only the first few get one. */
static const char *explain_unknown(struct selection *selection, const char *name)
{
    return selection->suggestion_count++ < MAX_SUGGESTIONS
               ? names_explain_unknown(selection->machine, selection->settings, name)
               : "unknown event; `pmcinject list` shows the names";
}

/* The resolved and probed candidate for a name. */
static struct candidate *examine(struct selection *selection, const struct request *request)
{
    struct machine *machine = selection->machine;
    uint64_t hash = hash_text(0, request->name);
    struct candidate *candidate = table_find(&selection->candidates, hash, has_name, request->name);
    if (candidate)
        return candidate;
    candidate = ARENA_NEW(machine->arena, struct candidate, 1);
    if (!candidate || !table_add(&selection->candidates, machine->arena, hash, candidate))
        return &no_memory;
    candidate->written_name = candidate->event.label.name = request->name;
    candidate->base = request->base;
    candidate->modifiers = request->modifiers;
    if (!resolve_event(machine, candidate))
        candidate->problem = explain_unknown(selection, request->base);
    if (!candidate->problem && !is_new(selection, &selection->labels, candidate->event.label.name))
        candidate->problem = "another event already has that name; change its name= term";
    if (!candidate->problem)
        probe_event(machine, candidate, selection->settings->source);
    return candidate;
}

static void drop_candidate(struct selection *selection, struct candidate *candidate)
{
    if (!candidate->is_dropped)
        selection_drop(selection, candidate->written_name, candidate->problem);
    candidate->is_dropped = true;
}

static struct candidate *add_event(struct selection *selection, const struct request *request);

/* Selects a candidate that has no problem. */
static void select_candidate(struct selection *selection, struct candidate *candidate,
                             unsigned braces)
{
    if (candidate_needs_slots(candidate) && !candidate->is_selected) {
        struct request set = {.modifiers = candidate->modifiers};
        struct request slots = member_request(selection->machine->arena, span_of("slots"), &set);
        add_event(selection, &slots);
    }
    candidate->braces = braces ?: candidate->braces;
    if (candidate->is_selected)
        return;
    candidate->is_selected = true;
    LIST_APPEND(selection->events, selection->last_event, candidate);
    selection->event_count++;
}

/* This and add_metric return the candidate that stood in the way, or NULL. */
static struct candidate *add_event(struct selection *selection, const struct request *request)
{
    struct candidate *candidate = examine(selection, request);
    if (candidate->problem)
        return candidate;
    select_candidate(selection, candidate, request->braces);
    return NULL;
}

/* What stands in a metric's way although its events may be fine. */
static struct candidate *metric_obstacle(struct selection *selection, const struct request *request,
                                         const char *problem)
{
    struct candidate *obstacle = ARENA_NEW(selection->machine->arena, struct candidate, 1);
    if (obstacle)
        *obstacle = (struct candidate){
            .written_name = request->name, .problem = problem, .is_undefined = true};
    return obstacle ?: &no_memory;
}

static struct candidate *examine_input(struct selection *selection, struct span name)
{
    struct request input = member_request(selection->machine->arena, span_unquote(name), NULL);
    return examine(selection, &input);
}

/* Adds all of its events or none. */
static struct candidate *add_metric(struct selection *selection, const struct request *request,
                                    struct meaning meaning)
{
    const char *mistake;
    struct metric metric = chosen_metrics_prepare(&selection->metrics, request->name, meaning,
                                                  request->modifiers, &mistake);
    if (mistake)
        return metric_obstacle(selection, request, mistake);
    unsigned cores = 0;
    for (struct span rest = span_of(metric.formula), name; metric_take_event(&rest, &name);) {
        struct candidate *input = examine_input(selection, name);
        if (input->problem)
            return input;
        if (cores && input->cores && input->cores != cores)
            return metric_obstacle(selection, request,
                                   "its events count on different types of core; name them "
                                   "one by one");
        cores |= input->cores;
    }
    for (struct span rest = span_of(metric.formula), name; metric_take_event(&rest, &name);)
        select_candidate(selection, examine_input(selection, name), request->braces);
    chosen_metrics_add(&selection->metrics, metric, request->base, meaning);
    return NULL;
}

static struct candidate *add_single(struct selection *selection, const struct request *request)
{
    struct meaning meaning;
    return chosen_metrics_define(&selection->metrics, request->base, &meaning)
               ? add_metric(selection, request, meaning)
               : add_event(selection, request);
}

/*
 * A built-in set gives what this CPU has. If that is nothing, the set is dropped as one; else
 * those of its events are that the CPU has but that cannot be counted.
 */
static void add_builtin_set(struct selection *selection, const struct request *set,
                            struct span members)
{
    const char *problem = NULL;
    bool has_any = false;
    for (int is_dropping = 0; is_dropping <= has_any; is_dropping++) {
        struct list_item item;
        for (struct list_reader reader = {.rest = members}; list_next(&reader, &item);) {
            struct request member = request_of(selection->machine->arena, &item, set);
            struct candidate *obstacle = add_single(selection, &member);
            has_any |= !obstacle;
            problem = problem ?: obstacle ? obstacle->problem : NULL;
            if (is_dropping && obstacle && !obstacle->is_undefined)
                drop_candidate(selection, obstacle);
        }
    }
    if (!has_any)
        selection_drop(selection, set->name, problem);
}

/* What the machine lacks of these is left out without a word; the plan's advice says why. */
static void add_defaults(struct selection *selection, const struct request *set)
{
    selection->wants_defaults = true;
    for (size_t i = 0; i < DEFAULT_EVENT_COUNT; i++) {
        const struct generic_event *event = &generic_events[i];
        if (event->type == PERF_TYPE_HARDWARE && probe_hardware_obstacle(selection->machine))
            return;
        struct request member =
            member_request(selection->machine->arena, span_of(event->name), set);
        selection->missing_default = add_event(selection, &member) ?: selection->missing_default;
    }
}

struct matches {
    struct selection *selection;
    const struct request *pattern;
    size_t count;
};

static void add_match(void *context, const char *name)
{
    struct matches *matches = context;
    struct request request =
        member_request(matches->selection->machine->arena, span_of(name), matches->pattern);
    struct candidate *obstacle = add_event(matches->selection, &request);
    if (obstacle)
        drop_candidate(matches->selection, obstacle);
    matches->count++;
}

static void add_tracepoints(struct selection *selection, const struct request *pattern)
{
    struct matches matches = {selection, pattern, 0};
    tracepoint_visit(pattern->base, add_match, &matches);
    if (!matches.count)
        selection_drop(selection, pattern->name,
                       tracepoint_obstacle() ?: "no tracepoint matches; see `pmcinject list`");
}

/* Inside a set, its own name means the event or built-in set that it shadows. */
static const struct definition *find_own_set(struct selection *selection,
                                             const struct request *request)
{
    bool is_shadowed = request->set && same_name(request->set->base, request->base);
    return is_shadowed ? NULL : definition_find(selection->settings->sets, request->base);
}

static void add_list(struct selection *selection, const char *list, const struct request *set);

static void add_own_set(struct selection *selection, const struct request *set, const char *members)
{
    size_t depth = 0;
    const struct request *outer = set->set;
    for (; outer && !same_name(outer->base, set->base); outer = outer->set)
        depth++;
    if (outer)
        selection_drop(selection, set->name,
                       "the set contains itself; take it out of the inner one");
    else if (depth >= MAX_SET_DEPTH)
        selection_drop(selection, set->name, "sets may be nested only 16 deep; flatten them");
    else if (is_new(selection, &selection->expanded_sets,
                    set->name)) /* however often it is named */
        add_list(selection, members, set);
}

static void add_or_drop(struct selection *selection, const struct request *request)
{
    struct candidate *obstacle = add_single(selection, request);
    if (obstacle && strcmp(obstacle->written_name, request->name) == 0)
        drop_candidate(selection, obstacle);
    else if (obstacle)
        selection_drop(selection, request->name,
                       arena_format(selection->machine->arena, "it needs %s: %s",
                                    obstacle->written_name, obstacle->problem));
}

static void add_request(struct selection *selection, const struct request *request)
{
    const struct definition *own_set = find_own_set(selection, request);
    struct meaning set;
    if (own_set)
        add_own_set(selection, request, own_set->text);
    else if (strchr(request->base, ':') && strpbrk(request->base, "*?["))
        add_tracepoints(selection, request);
    else if (same_name(request->base, "default"))
        add_defaults(selection, request);
    else if (!generic_find(request->base) &&
             builtin_find(selection->machine, 0, BUILTIN_SETS, request->base, &set))
        add_builtin_set(selection, request, set.text);
    else
        add_or_drop(selection, request);
}

static void add_list(struct selection *selection, const char *list, const struct request *set)
{
    struct list_reader reader = {.rest = span_of(list)};
    struct list_item item;
    unsigned braces = 0;
    while (list_next(&reader, &item)) {
        struct request request = request_of(selection->machine->arena, &item, set);
        braces = item.opens_braces ? ++selection->brace_count : braces;
        request.braces = request.braces ?: item.in_braces ? braces : 0;
        if (!same_name(request.name, "none"))
            add_request(selection, &request);
    }
    if (reader.mistake)
        warning_add("in the events %.*s: %s", 200, list, reader.mistake);
}

void selection_add_list(struct selection *selection, const char *list)
{
    add_list(selection, list, NULL);
}
