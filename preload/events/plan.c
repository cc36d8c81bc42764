#include "events/plan.h"

#include "base/out.h"
#include "base/warnings.h"
#include "events/builtin.h"
#include "events/formulas.h"
#include "events/grouping.h"
#include "events/probe.h"
#include "events/selection.h"

#include <errno.h>

static void add_own_metrics(struct selection *selection)
{
    struct arena *arena = selection->machine->arena;
    for (const struct definition *own = selection->settings->metrics; own; own = own->next) {
        struct meaning meaning = meaning_of(own->text);
        struct metric metric = {.name = own->name,
                                .formula = span_copy(meaning.text, arena),
                                .unit = span_copy(meaning.unit, arena)};
        selection_add_metric(selection, metric, own->origin);
    }
}

/* Where the events are there in several scopes, all but the widest show theirs in the name. */
static void add_automatic_metric(struct selection *selection, const struct ini_entry *entry)
{
    static const char suffixes[][3] = {
        [SCOPE_ALL] = "", [SCOPE_USER] = ":u", [SCOPE_KERNEL] = ":k"};
    struct arena *arena = selection->machine->arena;
    struct meaning meaning = meaning_of(entry->value);
    const char *generic = span_copy(meaning.text, arena), *formulas[LENGTH_OF(suffixes)];
    int count = 0;
    for (size_t scope = 0; scope < LENGTH_OF(suffixes); scope++)
        count += !!(formulas[scope] = formula_for_events(arena, generic, selection->events, scope));
    for (size_t scope = 0; scope < LENGTH_OF(suffixes); scope++) {
        if (!formulas[scope])
            continue;
        struct metric metric = {
            .name = arena_format(arena, "%s%s", entry->name, count > 1 ? suffixes[scope] : ""),
            .formula = formulas[scope],
            .unit = span_copy(meaning.unit, arena)};
        selection_add_metric(selection, metric, NULL);
    }
}

static void compile_metrics(struct plan *plan, struct arena *arena,
                            const struct selection *selection)
{
    const char **names = ARENA_NEW(arena, const char *, plan->event_count);
    plan->metrics = ARENA_NEW(arena, struct metric, selection->metric_count);
    if (!names || !plan->metrics)
        return;
    for (size_t i = 0; i < plan->event_count; i++)
        names[i] = plan->events[i].label.name;
    for (struct selected_metric *each = selection->metrics; each; each = each->next) {
        const char *mistake = metric_compile(&each->metric, arena, names, plan->event_count);
        if (mistake)
            warning_add("%s: the metric '%s' is left out: %s", each->origin ?: "built in",
                        each->metric.name, mistake);
        else
            plan->metrics[plan->metric_count++] = each->metric;
    }
}

/* Debug registers are not shared over time: a breakpoint that finds none free cannot be opened. */
static void drop_surplus_breakpoints(struct selection *selection)
{
    struct candidate *breakpoints[MAX_GROUP_SIZE];
    size_t count = 0;
    for (struct candidate **link = &selection->events, *event; (event = *link);) {
        if (candidate_attr(event)->type == PERF_TYPE_BREAKPOINT) {
            breakpoints[count] = event;
            if (count + 1 == MAX_GROUP_SIZE ||
                !probe_group(selection->machine, breakpoints, count + 1)) {
                selection_drop(selection, event->event.label.name,
                               "the CPU's debug registers are all taken; watch fewer addresses");
                *link = event->next;
                selection->event_count--;
                continue;
            }
            count++;
        }
        link = &event->next;
    }
}

static void take_event(struct plan *plan, struct machine *machine,
                       const struct candidate *candidate)
{
    struct event *event = &plan->events[plan->event_count++];
    *event = candidate->event;
    for (size_t core = 0, variant = 0; core < MAX_CORE_TYPES; core++)
        if (candidate->cores >> core & 1)
            event->attr[variant++] = candidate->event.attr[core];
    if (candidate->cores && candidate->cores != machine_all_cores(machine))
        warning_add("%s counts only while a thread is on %s; to count it all, keep the program "
                    "there with taskset",
                    event->label.name, machine->cores[__builtin_ctz(candidate->cores)].pmu);
    if (event->label.source == SOURCE_PERF)
        plan->access = machine->access;
}

static const char *advise(const struct selection *selection)
{
    struct machine *machine = selection->machine;
    bool is_narrowed = false;
    for (const struct candidate *event = selection->events; event; event = event->next)
        is_narrowed |= event->is_narrowed;
    const char *obstacle =
        selection->wants_defaults || machine->denial ? probe_hardware_obstacle(machine) : NULL;
    if (!is_narrowed)
        return obstacle;
    return obstacle ? "this VM or machine has no PMU, so no hardware events; to count faults in "
                      "the kernel too: " KERNEL_COUNTING_REMEDY
                    : "counting user space only; to count the kernel too: " KERNEL_COUNTING_REMEDY;
}

static void select_events(struct selection *selection)
{
    if (selection->settings->events)
        selection_add_list(selection, selection->settings->events);
    else
        selection_add_defaults(selection);
    drop_surplus_breakpoints(selection);
    add_own_metrics(selection);
    const struct ini_entry *entry =
        selection->events ? builtin_automatic_metrics(selection->machine->arena) : NULL;
    for (; entry; entry = entry->next)
        add_automatic_metric(selection, entry);
}

void plan_build(struct plan *plan, struct arena *arena, const struct settings *settings)
{
    int host_errno = errno;
    struct machine machine = {.arena = arena};
    struct selection selection = {.machine = &machine, .settings = settings};
    select_events(&selection);
    struct candidate **candidates = ARENA_NEW(arena, struct candidate *, selection.event_count);
    *plan = (struct plan){.events = ARENA_NEW(arena, struct event, selection.event_count),
                          .dropped = selection.dropped,
                          .advice = advise(&selection)};
    if (candidates && plan->events) {
        for (struct candidate *event = selection.events; event; event = event->next) {
            candidates[plan->event_count] = event;
            take_event(plan, &machine, event);
        }
        compile_metrics(plan, arena, &selection);
        grouping_build(plan, &machine, candidates);
    }
    if (arena->exhausted)
        *plan = (struct plan){.advice = "memory ran out at start-up, so no events are counted"};
    plan->probes = machine.probes;
    errno = host_errno;
}

void plan_close_probes(struct plan *plan)
{
    probes_close(plan->probes);
}
