/* A region's figures so far, for the program itself. */
#include "hooks/admit.h"
#include "hooks/exports.h"
#include "report/derived.h"
#include "threads/figures.h"

#include <math.h>
#include <string.h>

/* One name's finished calls on the calling thread. While it is open, regions are not charged. */
struct query {
    struct thread *thread;
    const struct name *name;
    uint64_t calls;
    int64_t *values; /* by channel */
    double ns_per_tick;
};

static bool query_open(struct query *query, const char *text)
{
    struct thread *thread = text ? admit(true) : NULL;
    const struct name *name = thread ? names_find(&thread->regions.names, text) : NULL;
    if (!name || !name->regions)
        return false;
    thread_stop(thread, GATE_OWN_WORK);
    tick_rate_refresh(&thread->software.rate, ticks_now());
    *query =
        (struct query){thread, name, 0, thread->regions.scratch, thread->software.rate.ns_per_tick};
    for (const struct region *region = name->regions; region; region = region->next_of_name)
        query->calls += region_calls(region);
    return true;
}

static void query_close(struct query *query)
{
    thread_restart(query->thread, GATE_OWN_WORK);
}

static void query_select_total(struct query *query)
{
    memset(query->values, 0, channels.count * sizeof *query->values);
    for (const struct region *region = query->name->regions; region; region = region->next_of_name)
        region_add_totals_to(region, query->values);
}

static void query_select_last_call(struct query *query)
{
    const struct region *last = query->name->regions;
    for (const struct region *region = last; region; region = region->next_of_name)
        if (region->last_ended > last->last_ended)
            last = region;
    memset(query->values, 0, channels.count * sizeof *query->values);
    region_add_last_call_to(last, query->values);
}

static struct count query_count(const struct query *query, size_t channel)
{
    return figures_of_values(query->thread, query->values, channel, query->ns_per_tick);
}

static uint64_t query_value(const struct query *query, size_t channel)
{
    struct count count = query_count(query, channel);
    return count.known ? count.value : PMC_UNKNOWN;
}

static struct pmc_span query_span(const struct query *query)
{
    return (struct pmc_span){
        .wall_ns = query_value(query, CHANNEL_WALL),
        .ticks = query->values[CHANNEL_WALL],
        .context_switches =
            channels.of_switches ? query_value(query, channels.of_switches) : PMC_UNKNOWN,
    };
}

int pmcinject_region_result(const char *name, struct pmc_result *result)
{
    struct query query;
    if (!result || !query_open(&query, name))
        return 0;
    result->calls = query.calls;
    query_select_total(&query);
    result->total = query_span(&query);
    query_select_last_call(&query);
    result->last = query_span(&query);
    query_close(&query);
    return 1;
}

/* What is selected, as formulas take it. */
static const double *query_inputs(const struct query *query)
{
    double *inputs = query->thread->metric_inputs;
    for (size_t i = 0; i < channels.plan->event_count; i++) {
        struct count count = query_count(query, channels.of_event[i]);
        inputs[i] = count_as_input(&count);
    }
    return inputs;
}

static void query_store(const struct query *query, uint64_t *values, size_t capacity)
{
    size_t counted = channels.plan->event_count;
    for (size_t i = 0; values && i < capacity; i++) {
        struct count count = i < counted
                                 ? query_count(query, channels.of_event[i])
                                 : derived_count(channels.plan, i - counted, query_inputs(query));
        values[i] = count.known ? count.value : PMC_UNKNOWN;
    }
}

int pmcinject_region_counts(const char *name, uint64_t *totals, uint64_t *last, int capacity)
{
    struct query query;
    if (capacity <= 0 || !query_open(&query, name))
        return 0;
    int count = MIN(capacity, query.thread->live.count);
    query_select_total(&query);
    query_store(&query, totals, count);
    query_select_last_call(&query);
    query_store(&query, last, count);
    query_close(&query);
    return count;
}

static double query_metric(struct query *query, const char *name)
{
    const struct plan *plan = channels.plan;
    query_select_total(query);
    const double *inputs = query_inputs(query);
    for (size_t i = 0; i < plan->metric_count; i++)
        if (strcmp(plan->metrics[i].name, name) == 0)
            return metric_evaluate(
                &plan->metrics[i],
                &(struct metric_inputs){inputs, (double)query->calls,
                                        (double)query_value(query, CHANNEL_WALL)});
    return NAN;
}

int pmcinject_region_metric(const char *name, const char *metric, double *value)
{
    struct query query;
    if (!metric || !value || !query_open(&query, name))
        return 0;
    double result = query_metric(&query, metric);
    query_close(&query);
    if (!isnan(result))
        *value = result;
    return !isnan(result);
}

void pmcinject_region_reset(const char *name)
{
    struct thread *thread = admit(true);
    if (!thread)
        return;
    thread_stop(thread, GATE_OWN_WORK);
    thread_enter(thread);
    regions_reset(&thread->regions, name);
    thread_leave(thread);
    thread_restart(thread, GATE_OWN_WORK);
}
