#include "run/exact.h"

#include "cli.h"

#include <stdio.h>

/* Events that need no counter of the CPU's come along in every pass. */
static void put_shared_events(FILE *list, const struct plan *plan)
{
    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].kind != EVENT_GROUPED)
            fprintf(list, "%s,", plan->events[i].written_name);
    for (size_t g = 0; g < plan->group_count; g++)
        for (size_t i = 0; !plan->groups[g].on_core_pmu && i < plan->groups[g].member_count; i++)
            fprintf(list, "%s,", plan->events[plan->groups[g].members[i]].written_name);
}

static bool has_all_parts(const struct plan *plan, const struct event_group *group,
                          const struct metric *formula)
{
    size_t missing = 0;
    for (size_t i = 0; i < plan->event_count; i++)
        missing += metric_uses(formula, i);
    for (size_t i = 0; i < group->member_count; i++)
        missing -= metric_uses(formula, group->members[i]);
    return !missing;
}

static const char *pass_for(const struct plan *plan, const struct event_group *group)
{
    char *text;
    size_t size;
    FILE *list = cli_need(open_memstream(&text, &size));
    put_shared_events(list, plan);
    for (size_t i = 0; i < group->member_count; i++)
        fprintf(list, "%c%s", i ? ',' : '{', plan->events[group->members[i]].written_name);
    fputc('}', list);
    for (size_t i = 0; i < plan->derived_count; i++)
        if (has_all_parts(plan, group, &plan->metrics[i]))
            fprintf(list, ",%s", plan->derived[i].name);
    fclose(list);
    return cli_need(text);
}

const char **exact_passes(const struct plan *plan, struct arena *arena)
{
    const char **passes = CLI_NEW(arena, const char *, plan->group_count + 1);
    size_t count = 0;
    for (size_t g = 0; g < plan->group_count; g++)
        if (plan->groups[g].on_core_pmu)
            passes[count++] = pass_for(plan, &plan->groups[g]);
    return count > 1 ? passes : NULL;
}

static bool has_event(const struct report *report, const char *name)
{
    for (size_t i = 0; i < report->event_count; i++)
        if (strcmp(report->events[i].name, name) == 0)
            return true;
    return false;
}

void exact_complete(struct report *report, const struct plan *plan, struct arena *arena)
{
    const char **names = CLI_NEW(arena, const char *, report->event_count + 1);
    for (size_t i = 0; i < report->event_count; i++)
        names[i] = report->events[i].name;
    struct metric *metrics = CLI_NEW(arena, struct metric, plan->metric_count + 1);
    report->metrics = metrics;
    report->metric_count = 0;
    for (size_t i = 0; i < plan->metric_count; i++) {
        struct metric *metric = &metrics[report->metric_count];
        *metric = plan->metrics[i];
        report->metric_count += (i >= plan->derived_count || !has_event(report, metric->name)) &&
                                !metric_compile(metric, arena, names, report->event_count);
    }
    for (const struct dropped *dropped = plan->dropped; dropped; dropped = dropped->next) {
        struct dropped *copy = CLI_NEW(arena, struct dropped, 1);
        *copy = (struct dropped){dropped->name, dropped->reason, (struct dropped *)report->dropped};
        report->dropped = copy;
    }
}
