/* Between the sum of all runs and the mean of one. */
#include "merge/state.h"

typedef uint64_t scaler(uint64_t value, uint64_t runs);

static uint64_t divided(uint64_t value, uint64_t runs)
{
    return runs ? (value + runs / 2) / runs : value;
}

static uint64_t multiplied(uint64_t value, uint64_t runs)
{
    return value * MAX(runs, 1);
}

/* What describes single calls stays as it is: it covers the calls of every run. */
static void scale_regions(struct report_tree *tree, struct spread *repeats, scaler *scale)
{
    struct report_region *place = NULL;
    report_tree_foreach (region, tree) {
        const struct report_region *runs =
            tree_counterpart(&repeats->regions, NULL, &place, region) ?: repeats->totals;
        region->calls = MAX(scale(region->calls, runs->wall.samples), region->calls > 0);
        for (size_t i = 0; i <= tree->event_count; i++) {
            struct stats *stats = region_measure(region, i);
            stats->total.value = scale(stats->total.value, region_measure(runs, i)->samples);
            stats->self = scale(stats->self, region_measure(runs, i)->samples);
        }
    }
}

static void scale_counts(struct count *counts, const struct spread *repeats, scaler *scale)
{
    for (size_t i = 0; i < repeats->regions.event_count; i++)
        counts[i].value = scale(counts[i].value, repeats->totals->events[i].samples);
}

static void scale_rows(struct report_thread *rows, struct merged *merged, scaler *scale)
{
    uint64_t runs = spread_size(&merged->repeats);
    for (struct report_thread *row = rows; row; row = row->next) {
        row->thread_count = MAX(scale(row->thread_count, runs), row->thread_count > 0);
        row->cpu_ns = scale(row->cpu_ns, runs);
        row->wall_ns = scale(row->wall_ns, runs);
        scale_counts(row->counts, &merged->repeats, scale);
        if (row->regions.first != merged->report.regions.first)
            scale_regions(&row->regions, &merged->repeats, scale);
    }
}

static void scale_all(struct merged *merged, scaler *scale)
{
    struct report *report = &merged->report;
    uint64_t runs = spread_size(&merged->repeats);
    report->process.cpu_ns = scale(report->process.cpu_ns, runs);
    report->process.unaccounted_cpu_ns = scale(report->process.unaccounted_cpu_ns, runs);
    report->process.setup_cpu_ns = scale(report->process.setup_cpu_ns, runs);
    scale_counts(report->counts, &merged->repeats, scale);
    scale_regions(&report->regions, &merged->repeats, scale);
    scale_rows(report->threads, merged, scale);
    scale_rows(merged->programs, merged, scale);
}

void mean_from_sum(struct merged *merged)
{
    const struct stats *wall = &merged->repeats.totals->wall;
    merged->report.process.wall_ns = divided(wall->total.value, wall->samples);
    scale_all(merged, divided);
}

void mean_to_sum(struct merged *merged)
{
    scale_all(merged, multiplied);
}
