#include "counters/counters.h"

#include "arch/cpu.h"
#include "base/sys.h"
#include "counters/tripwire.h"

#include <errno.h>

/* A hybrid group's variants start and are read one after another, which looks like this much
 * multiplexing. Real multiplexing comes in whole scheduler ticks. */
enum { HYBRID_SKEW_NS = 50000 };

static struct perf_event_attr describe_software(const void *context, size_t member)
{
    (void)context;
    struct perf_event_attr attr = channels.members[member];
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
    /* Reading one event is cheaper than reading a group, even a group of one. */
    if (member == 0 && channels.member_count > 1)
        attr.read_format |= PERF_FORMAT_GROUP;
    if (member == channels.member_count - 1 && channels.fault_member_count)
        attr.sample_period = TRIPWIRE_PERIOD;
    return attr;
}

struct variant {
    const struct event_group *group;
    size_t number;
};

static struct perf_event_attr describe_grouped(const void *context, size_t member)
{
    const struct variant *variant = context;
    struct perf_event_attr attr =
        channels.plan->events[variant->group->members[member]].attr[variant->number];
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (variant->group->on_core_pmu && channels.read != READ_CHOICE_SYSCALL)
        attr.config1 |= CPU_USER_READ_CONFIG1;
    return attr;
}

static int open_group(struct counters *counters, const struct group_layout *group)
{
    struct descriptor *first = counters->descriptors + group->first_descriptor;
    size_t size = group->plan->member_count;
    for (size_t v = 0; v < group->plan->variant_count; v++) {
        int error = perf_open_group(first + v * size, size, describe_grouped,
                                    &(struct variant){group->plan, v});
        if (error) {
            perf_close_all(first, v * size);
            return error;
        }
    }
    return 0;
}

void counters_open(struct counters *counters, struct descriptor *descriptors, bool is_new)
{
    *counters = (struct counters){.tid = (pid_t)sys_call(SYS_gettid), .descriptors = descriptors};
    if (channels.member_count) {
        counters->open_error =
            perf_open_group(descriptors, channels.member_count, describe_software, NULL);
        counters->software_is_open = !counters->open_error;
    }
    if (is_new) {
        counters->cpu_ns_before_open =
            counters->software_is_open ? accounting_cpu_ns(counters->tid) : 0;
    } else {
        counters->first_cpu_ns = accounting_cpu_ns(counters->tid);
        accounting_read_self(&counters->first);
    }
    /* Last, so that they count as little of us as can be. */
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        int error = open_group(counters, &channels.groups[g]);
        counters->open_error = counters->open_error ?: error;
    }
}

void counters_close(struct counters *counters)
{
    perf_close_all(counters->descriptors, channels.descriptor_count);
}

void counters_enable(struct counters *counters)
{
    /* Backwards, so that each group's members are ready when their leader starts. */
    for (size_t i = channels.descriptor_count; i--;)
        perf_control(&counters->descriptors[i], PERF_EVENT_IOC_ENABLE, NULL);
}

uint64_t counters_cpu_ns(const struct counters *counters)
{
    uint64_t now = accounting_cpu_ns(counters->tid);
    return now - MIN(now, counters->first_cpu_ns);
}

const char *counters_note(const struct counters *counters)
{
#define FALLBACK "; task-clock, faults and switches come from rusage, other events are unknown"
    if (counters->open_error == COUNTERS_NEVER_OPENED)
        return "it was not started through pthread_create or thrd_create" FALLBACK;
    if (counters->lost)
        return "its counters were closed or stopped by the program" FALLBACK;
    if (counters->open_error == -EMFILE || counters->open_error == -ENFILE)
        return "no descriptors were left for its counters (raise ulimit -n)" FALLBACK;
    return counters->open_error ? "the kernel refused its counters" FALLBACK : NULL;
}

/* True also if it was open once: the next read then finds it lost. */
static bool group_is_open(const struct counters *counters, const struct group_layout *group)
{
    return !counters->open_error || counters->descriptors[group->first_descriptor].fd != 0;
}

bool counters_have_channel(const struct counters *counters, size_t channel)
{
    if (counters->lost)
        return channel == CHANNEL_WALL;
    if (channel < CHANNEL_FIRST_SOFTWARE)
        return true;
    if (channel < channels.first_missed)
        return counters->software_is_open || accounting_has(channels.software[channel].kind);
    return group_is_open(counters, &channels.groups[channels.group_of[channel]]);
}

static bool read_or_lose(struct counters *counters, size_t descriptor, uint64_t *buffer,
                         size_t words)
{
    if (!counters->lost && !perf_read(&counters->descriptors[descriptor], buffer, words))
        counters->lost = true;
    return !counters->lost;
}

bool counters_read_software(struct counters *counters, uint64_t *values, uint64_t *buffer)
{
    /* A group gives {number, enabled, values...}, a single event {value, enabled}. */
    bool is_group = channels.member_count > 1;
    if (!read_or_lose(counters, 0, buffer, is_group ? 2 + channels.member_count : 2))
        return false;
    values[CHANNEL_CPU] = buffer[1];
    for (size_t c = CHANNEL_FIRST_SOFTWARE; c < channels.first_missed; c++)
        if (channels.software[c].member >= 0)
            values[c] = buffer[is_group ? 2 + channels.software[c].member : 0];
    return true;
}

bool counters_read_faults(struct counters *counters, uint64_t *values, uint64_t *buffer)
{
    if (!read_or_lose(counters, channels.member_count - 1, buffer, 2))
        return false;
    values[channels.first_missed - 1] = buffer[0];
    return true;
}

void counters_take_accounting(const struct counters *counters, uint64_t *values,
                              const struct accounting *now)
{
    bool has_perf = counters->software_is_open && !counters->lost;
    for (size_t c = CHANNEL_FIRST_SOFTWARE; c < channels.first_missed; c++) {
        enum event_kind kind = channels.software[c].kind;
        if (!has_perf || channels.software[c].member < 0)
            values[c] = accounting_value(now, kind) - accounting_value(&counters->first, kind);
    }
}

bool counters_read_group(struct counters *counters, const struct group_layout *group,
                         uint64_t *values, struct group_times *times, uint64_t *buffer)
{
    if (counters->lost || !group_is_open(counters, group))
        return false;
    size_t size = group->plan->member_count;
    values += group->first_channel;
    for (size_t v = 0; v < group->plan->variant_count; v++) {
        if (!read_or_lose(counters, group->first_descriptor + v * size, buffer, 3 + size))
            return false;
        times->enabled_ns = v ? MIN(times->enabled_ns, buffer[1]) : buffer[1];
        times->running_ns = (v ? times->running_ns : 0) + buffer[2];
        for (size_t m = 0; m < size; m++)
            values[m] = (v ? values[m] : 0) + buffer[3 + m];
    }
    return true;
}

uint64_t group_missed_ns(const struct group_layout *group, struct group_times earlier,
                         struct group_times later)
{
    int64_t running = (int64_t)(later.running_ns - earlier.running_ns);
    int64_t missed = (int64_t)(later.enabled_ns - earlier.enabled_ns) - running;
    int64_t noise = group->plan->variant_count > 1 && running > 0 ? HYBRID_SKEW_NS : 0;
    return missed > noise ? missed : 0;
}

uint64_t group_estimate(const struct group_layout *group, uint64_t count, double enabled,
                        double running)
{
    if (running >= enabled || running <= 0 || group->plan->on_some_cores_only)
        return count;
    return (uint64_t)MIN((double)count * enabled / running + 0.5, (double)INT64_MAX);
}
