#include "counters/totals.h"

#include "base/macros.h"

/* How far perf's clock has fallen behind the scheduler's. */
enum { MAYBE_STOPPED_NS = 200000, SURELY_STOPPED_NS = 20000000 };

bool totals_init(struct totals *totals, struct arena *arena)
{
    *totals = (struct totals){
        .values = ARENA_NEW(arena, uint64_t, channels.count),
        .known = ARENA_NEW(arena, bool, channels.count),
        .times = ARENA_NEW(arena, struct group_times, channels.plan->group_count),
        .buffer = ARENA_NEW(arena, uint64_t, channels.read_buffer_words),
    };
    return !arena->exhausted;
}

static void read_groups(struct totals *totals, struct counters *counters)
{
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        const struct group_layout *group = &channels.groups[g];
        bool known =
            counters_read_group(counters, group, totals->values, &totals->times[g], totals->buffer);
        for (size_t m = 0; m < group->plan->member_count; m++)
            totals->known[group->first_channel + m] = known;
    }
}

/*
 * A raw PR_TASK_PERF_EVENTS_DISABLE, which no hook sees, stops our events and says nothing. perf's
 * clock also lags by a part of every context switch, so the lag alone proves little. On the calling
 * thread a second read does: a clock that runs has moved.
 */
static bool is_stopped(struct totals *totals, struct counters *counters, bool is_self)
{
    uint64_t perf_ns = totals->values[CHANNEL_CPU];
    uint64_t since_open_ns = totals->cpu_ns - MIN(totals->cpu_ns, counters->cpu_ns_before_open);
    if (!is_self)
        return 10 * perf_ns + SURELY_STOPPED_NS < since_open_ns;
    return perf_ns + MAYBE_STOPPED_NS < since_open_ns &&
           counters_read_software(counters, totals->values, totals->buffer) &&
           totals->values[CHANNEL_CPU] == perf_ns;
}

static bool read_perf(struct totals *totals, struct counters *counters, bool is_self)
{
    if (!counters->software_is_open ||
        !counters_read_software(counters, totals->values, totals->buffer))
        return false;
    if (is_stopped(totals, counters, is_self))
        counters->lost = true;
    return !counters->lost;
}

static bool read_accounting(struct totals *totals, const struct counters *counters,
                            char *proc_buffer)
{
    struct accounting now;
    if (!(proc_buffer ? accounting_read_thread(&now, counters->tid, proc_buffer)
                      : accounting_read_self(&now)))
        return false;
    counters_take_accounting(counters, totals->values, &now);
    return true;
}

void totals_read(struct totals *totals, struct counters *counters, char *proc_buffer)
{
    read_groups(totals, counters);
    totals->cpu_ns = counters_cpu_ns(counters);
    bool has_perf = read_perf(totals, counters, !proc_buffer);
    bool wants_accounting = channels.reports_accounting || (channels.member_count && !has_perf);
    bool has_accounting = wants_accounting && read_accounting(totals, counters, proc_buffer);
    if (!has_perf)
        totals->values[CHANNEL_CPU] = totals->cpu_ns;
    totals->known[CHANNEL_CPU] = has_perf || totals->cpu_ns;
    for (size_t c = CHANNEL_FIRST_SOFTWARE; c < channels.first_missed; c++) {
        const struct software_channel *channel = &channels.software[c];
        totals->known[c] = has_perf && channel->member >= 0
                               ? true
                               : has_accounting && accounting_has(channel->kind);
    }
    for (size_t c = channels.first_grouped; counters->lost && c < channels.count; c++)
        totals->known[c] = false;
}

void totals_add(struct totals *totals, const struct totals *other, int sign)
{
    for (size_t c = 0; c < channels.count; c++)
        totals->values[c] += sign * other->values[c];
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        totals->times[g].enabled_ns += sign * other->times[g].enabled_ns;
        totals->times[g].running_ns += sign * other->times[g].running_ns;
    }
}
