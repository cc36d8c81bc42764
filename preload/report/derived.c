#include "report/derived.h"

#include <math.h>

struct deriver {
    const struct plan *plan;
    struct arena *arena;
    double *values; /* of the counted events, in the row at hand */
};

struct count derived_count(const struct plan *plan, size_t index, const double *values)
{
    double value =
        metric_evaluate(&plan->metrics[index], &(struct metric_inputs){.events = values});
    return isnan(value) ? (struct count){0} : (struct count){true, (uint64_t)MAX(value, 0), 0, 0};
}

/* It is as much of an estimate as the worst of its parts. */
static void take_share(struct count *derived, const struct count *part)
{
    if (derived->known && count_running_share(part) <= count_running_share(derived)) {
        derived->enabled_ns = part->enabled_ns;
        derived->running_ns = part->running_ns;
    }
}

/* A copy of an array by event, with zeroed room for the derived ones. NULL without memory. */
static void *widened(const struct deriver *deriver, const void *items, size_t item_size)
{
    size_t counted = deriver->plan->event_count;
    void *wide = arena_alloc(deriver->arena, (counted + deriver->plan->derived_count) * item_size);
    return wide && items ? memcpy(wide, items, counted * item_size) : wide;
}

static void derive_counts(const struct deriver *deriver, struct count *counts)
{
    const struct plan *plan = deriver->plan;
    for (size_t i = 0; i < plan->event_count; i++)
        deriver->values[i] = count_as_input(&counts[i]);
    for (size_t d = 0; d < plan->derived_count; d++) {
        struct count *derived = &counts[plan->event_count + d];
        *derived = derived_count(plan, d, deriver->values);
        for (size_t i = 0; i < plan->event_count; i++)
            if (metric_uses(&plan->metrics[d], i))
                take_share(derived, &counts[i]);
    }
}

static void derive_region(const struct deriver *deriver, struct stats *events, struct count *room)
{
    size_t counted = deriver->plan->event_count, all = counted + deriver->plan->derived_count;
    for (size_t i = 0; i < counted; i++)
        room[i] = events[i].total;
    derive_counts(deriver, room);
    for (size_t i = 0; i < counted; i++)
        deriver->values[i] = (double)events[i].self;
    for (size_t i = counted; i < all; i++) {
        uint64_t self = derived_count(deriver->plan, i - counted, deriver->values).value;
        events[i] = (struct stats){.total = room[i], .self = MIN(self, room[i].value)};
    }
}

/* Replaces a row's counts and regions by wider copies. False without memory. */
static bool derive_row(const struct deriver *deriver, struct count **counts,
                       struct report_tree *regions)
{
    const struct plan *plan = deriver->plan;
    struct report_tree wide = {.event_count = plan->event_count + plan->derived_count};
    struct count *wide_counts = widened(deriver, *counts, sizeof **counts);
    struct count *room = widened(deriver, NULL, sizeof *room);
    report_tree_add(&wide, deriver->arena, regions);
    if (deriver->arena->exhausted)
        return false;
    derive_counts(deriver, wide_counts);
    report_tree_foreach (region, &wide)
        derive_region(deriver, region->events, room);
    *counts = wide_counts;
    *regions = wide;
    return true;
}

/* So that the rows add up, whatever was rounded or is unknown in them. */
static void add_to_total(const struct plan *plan, struct count *total, const struct count *row)
{
    for (size_t i = plan->event_count; i < plan->event_count + plan->derived_count; i++)
        count_add(&total[i], &row[i]);
}

static bool derive_rows(const struct deriver *deriver, struct report *report)
{
    const struct plan *plan = deriver->plan;
    if (!derive_row(deriver, &report->counts, &report->regions))
        return false;
    if (report->threads)
        memset(&report->counts[plan->event_count], 0, plan->derived_count * sizeof(struct count));
    for (struct report_thread *row = report->threads; row; row = row->next) {
        if (!derive_row(deriver, &row->counts, &row->regions))
            return false;
        add_to_total(plan, report->counts, row->counts);
    }
    return true;
}

void derived_add_to(struct report *report, const struct plan *plan, struct arena *arena)
{
    if (!plan->derived_count || !report->event_count)
        return;
    struct deriver deriver = {plan, arena, ARENA_NEW(arena, double, plan->event_count)};
    struct event_label *labels = widened(&deriver, report->events, sizeof *labels);
    uint64_t *subtracted = widened(&deriver, report->marker_cost.subtracted, sizeof *subtracted);
    if (!derive_rows(&deriver, report))
        return;
    for (size_t i = 0; i < plan->event_count; i++)
        deriver.values[i] = (double)subtracted[i];
    for (size_t d = 0; d < plan->derived_count; d++) {
        labels[plan->event_count + d] = plan->derived[d];
        subtracted[plan->event_count + d] = derived_count(plan, d, deriver.values).value;
    }
    report->events = labels;
    report->marker_cost.subtracted = subtracted;
    report->event_count += plan->derived_count;
    report->metrics += plan->derived_count;
    report->metric_count -= plan->derived_count;
}
