#include "events/plan.h"

#include "base/out.h"
#include "base/warnings.h"
#include "events/grouping.h"
#include "events/probe.h"
#include "events/selection.h"

#include <errno.h>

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
    event->written_name = candidate->written_name;
    for (size_t core = 0, variant = 0; core < MAX_CORE_TYPES; core++)
        if (candidate->cores >> core & 1)
            event->attr[variant++] = candidate->event.attr[core];
    if (event->label.source == SOURCE_PERF)
        plan->access = machine->access;
}

/* One warning for each type of core, with as many of its events as fit. */
static void warn_of_partial_events(const struct selection *selection, size_t core)
{
    struct machine *machine = selection->machine;
    char names[WARNING_SIZE];
    struct out out = {.data = names, .capacity = sizeof names};
    for (const struct candidate *event = selection->events; event; event = event->next)
        if (event->cores >> core & 1 && event->is_partial)
            out_format(&out, "%s%s", out.used ? ", " : "", event->event.label.name);
    if (out.used)
        warning_add("some events, and their metrics, count only while a thread is on %s (keep it "
                    "there with taskset): %.*s",
                    machine->cores[core].pmu, (int)out.used, names);
}

static const char *advise(const struct selection *selection)
{
    struct machine *machine = selection->machine;
    bool is_narrowed = false;
    for (const struct candidate *event = selection->events; event; event = event->next)
        is_narrowed |= event->is_narrowed;
    const char *obstacle =
        selection->wants_defaults || machine->denial ? probe_hardware_obstacle(machine) : NULL;
    const struct candidate *missing = selection->missing_default;
    if (!is_narrowed && !obstacle && missing)
        return arena_format(machine->arena, "%s is left out: %s", missing->written_name,
                            missing->problem);
    if (!is_narrowed)
        return obstacle;
    return obstacle ? "this VM or machine has no PMU, so no hardware events; to count faults in "
                      "the kernel too: " KERNEL_COUNTING_REMEDY
                    : "counting user space only; to count the kernel too: " KERNEL_COUNTING_REMEDY;
}

static void select_events(struct selection *selection)
{
    selection_add_list(selection, selection->settings->events ?: "default");
    drop_surplus_breakpoints(selection);
    for (size_t core = 0; core < selection->machine->core_count; core++)
        warn_of_partial_events(selection, core);
}

void plan_build(struct plan *plan, struct arena *arena, const struct settings *settings)
{
    int host_errno = errno;
    struct machine machine = {.arena = arena};
    struct selection selection = selection_new(&machine, settings);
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
        chosen_metrics_finish(&selection.metrics, selection.events, plan);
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
