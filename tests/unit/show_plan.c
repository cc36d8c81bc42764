/* Prints the settings and the plan that the environment gives, as JSON. */
#include "base/warnings.h"
#include "events/plan.h"

#include <stdio.h>

static void print_text(const char *key, const char *text)
{
    if (key)
        printf("\"%s\":", key);
    putchar('"');
    for (; text && *text; text++)
        printf(*text == '"' || *text == '\\' || (unsigned char)*text < ' ' ? "\\u%04x" : "%c",
               *text);
    printf("\",");
}

static void print_list(const char *key, const char *const *items)
{
    printf("\"%s\":[", key);
    for (; items && *items; items++)
        print_text(NULL, *items);
    printf("null],");
}

static void print_settings(const struct settings *settings)
{
    print_text("output", settings->output);
    print_list("only", settings->only);
    print_list("functions", settings->functions);
    printf("\"format\":%d,\"interval_ns\":%lu,\"markers\":%u,\"source\":%d,\"read\":%d,",
           settings->format, settings->interval_ns, settings->markers, settings->source,
           settings->read);
}

static void print_event(const struct event *event)
{
    static const char *const scopes[] = {"all", "user", "kernel"};
    const struct perf_event_attr *attr = &event->attr[0];
    putchar('{');
    print_text("name", event->label.name);
    print_text("description", event->label.description);
    print_text("scope", scopes[event->label.scope]);
    print_text("source", event->label.source == SOURCE_PERF ? "perf" : "rusage");
    printf("\"code\":\"%u:%llx\",\"config1\":\"%llx\",\"second\":\"%u:%llx\"},", attr->type,
           attr->config, attr->config1, attr[1].type, attr[1].config);
}

static void print_plan(const struct plan *plan)
{
    printf("\"events\":[");
    for (size_t i = 0; i < plan->event_count; i++)
        print_event(&plan->events[i]);
    printf("null],\"groups\":[");
    for (const struct event_group *group = plan->groups; group < plan->groups + plan->group_count;
         group++) {
        putchar('[');
        for (size_t i = 0; i < group->member_count; i++)
            print_text(NULL, plan->events[group->members[i]].label.name);
        printf("null],");
    }
    printf("null],\"metrics\":{");
    for (size_t i = 0; i < plan->metric_count; i++)
        print_text(plan->metrics[i].name, plan->metrics[i].formula);
    printf("\"\":null},\"dropped\":{");
    for (const struct dropped *dropped = plan->dropped; dropped; dropped = dropped->next)
        print_text(dropped->name, dropped->reason);
    printf("\"\":null},");
    print_text("advice", plan->advice);
}

/* Each list ends with a null, for the sake of its commas; `plan` in the tests takes it out. */
int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct settings settings;
    struct plan plan;
    const char *warnings[WARNINGS_LIMIT + 1] = {0};
    settings_load(&settings, &arena, argc > 1 ? argv[1] : NULL);
    plan_build(&plan, &arena, &settings);
    plan_close_probes(&plan);
    warnings_list(warnings);
    putchar('{');
    print_settings(&settings);
    print_plan(&plan);
    print_list("warnings", warnings);
    printf("\"access\":%d}\n", plan.access);
}
