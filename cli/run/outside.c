#include "run/outside.h"

#include "base/sys.h"
#include "cli.h"
#include "report/derived.h"

#include <unistd.h>

static int open_counter(struct perf_event_attr attr, int leader)
{
    attr.inherit = true;
    attr.disabled = attr.enable_on_exec = leader < 0;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    long fd = sys_call(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -1 : (int)fd;
}

static void open_group(struct outside *outside, const struct event_group *group)
{
    for (size_t variant = 0; variant < group->variant_count; variant++) {
        int leader = -1;
        for (size_t i = 0; i < group->member_count; i++) {
            size_t event = group->members[i];
            int fd = open_counter(outside->plan->events[event].attr[variant], leader);
            outside->descriptors[event][variant] = fd;
            leader = leader < 0 ? fd : leader;
        }
    }
}

void outside_open(struct outside *outside, struct arena *arena)
{
    const struct plan *plan = outside->plan;
    size_t size = plan->event_count * sizeof *outside->descriptors;
    outside->descriptors = memset(cli_need(arena_alloc(arena, size + 1)), -1, size);
    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].kind != EVENT_GROUPED && plan->events[i].label.source == SOURCE_PERF)
            outside->descriptors[i][0] = open_counter(plan->events[i].attr[0], -1);
    for (size_t i = 0; i < plan->group_count; i++)
        open_group(outside, &plan->groups[i]);
}

/* Time on another type of core is no time missed: that type's own counter covers it. */
static struct count read_counters(const int *descriptors, size_t variants, bool may_scale)
{
    struct count count = {0};
    for (size_t i = 0; i < variants; i++) {
        struct {
            uint64_t value, enabled_ns, running_ns;
        } got;
        if (read(descriptors[i], &got, sizeof got) != sizeof got)
            return (struct count){0};
        count.value += got.value;
        count.enabled_ns = MAX(count.enabled_ns, got.enabled_ns);
        count.running_ns += got.running_ns;
    }
    count.known = count.running_ns > 0;
    if (!may_scale || count.running_ns > count.enabled_ns)
        count.enabled_ns = count.running_ns;
    if (count.known && count.running_ns < count.enabled_ns)
        count.value = (unsigned __int128)count.value * count.enabled_ns / count.running_ns;
    return count;
}

static void read_and_close(struct outside *outside, struct count *counts)
{
    const struct plan *plan = outside->plan;
    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].kind != EVENT_GROUPED)
            counts[i] = read_counters(outside->descriptors[i], 1, false);
    for (const struct event_group *group = plan->groups; group < plan->groups + plan->group_count;
         group++)
        for (size_t i = 0; i < group->member_count; i++)
            counts[group->members[i]] =
                read_counters(outside->descriptors[group->members[i]], group->variant_count,
                              !group->on_some_cores_only);
    for (size_t i = 0; i < plan->event_count; i++)
        for (size_t variant = 0; variant < MAX_CORE_TYPES; variant++)
            if (outside->descriptors[i][variant] >= 0)
                close(outside->descriptors[i][variant]);
}

static struct count accounted(enum event_kind kind, const struct outcome *outcome)
{
    const struct rusage *usage = &outcome->usage;
    uint64_t cpu_ns = outcome_cpu_ns(outcome);
    const uint64_t values[EVENT_GROUPED + 1] = {
        [EVENT_CPU_TIME] = cpu_ns,
        [EVENT_FAULTS] = usage->ru_minflt + usage->ru_majflt,
        [EVENT_MINOR_FAULTS] = usage->ru_minflt,
        [EVENT_MAJOR_FAULTS] = usage->ru_majflt,
        [EVENT_SWITCHES] = usage->ru_nvcsw + usage->ru_nivcsw,
    };
    bool known = kind != EVENT_MIGRATIONS && kind != EVENT_GROUPED;
    return known ? (struct count){true, values[kind], cpu_ns, cpu_ns} : (struct count){0};
}

static void describe_process(struct report_process *process, const struct outcome *outcome)
{
    process->pid = outcome->pid;
    process->ppid = getpid();
    process->wall_ns = outcome->wall_ns;
    process->cpu_ns = outcome_cpu_ns(outcome);
    outcome_describe_ending(outcome, process);
}

void outside_finish(struct outside *outside, struct arena *arena, const struct outcome *outcome,
                    struct report *report)
{
    const struct plan *plan = outside->plan;
    struct event_label *labels = CLI_NEW(arena, struct event_label, plan->event_count + 1);
    report->counts = CLI_NEW(arena, struct count, plan->event_count + 1);
    if (outside->descriptors)
        read_and_close(outside, report->counts);
    for (size_t i = 0; i < plan->event_count; i++) {
        labels[i] = plan->events[i].label;
        struct count fallback = accounted(plan->events[i].kind, outcome);
        if (!report->counts[i].known && fallback.known) {
            report->counts[i] = fallback;
            labels[i].source = SOURCE_RUSAGE;
            labels[i].scope = SCOPE_ALL;
        }
    }
    describe_process(&report->process, outcome);
    report->events = labels;
    report->event_count = report->regions.event_count = plan->event_count;
    report->metrics = plan->metrics;
    report->metric_count = plan->metric_count;
    report->dropped = plan->dropped;
    report->advice = plan->advice;
    derived_add_to(report, plan, arena);
}
