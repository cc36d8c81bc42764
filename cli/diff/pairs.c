/* Matches the regions and events of two reports by name. */
#include "cli.h"
#include "diff/compare.h"

#include <math.h>

/* A measure's number on each side. */
struct measure {
    const struct event_label *label;
    size_t on[2];
};

double percent_change(double before, double after)
{
    return before == after ? 0 : 100 * (after - before) / fabs(before);
}

double change_percent(const struct change *change)
{
    if (!change->runs[BEFORE] || !change->runs[AFTER])
        return NAN;
    return percent_change(change->runs[BEFORE]->mean, change->runs[AFTER]->mean);
}

static struct measure *list_measures(struct comparison *comparison)
{
    const struct report *old = &comparison->sides[BEFORE].merged->report;
    const struct report *new = &comparison->sides[AFTER].merged->report;
    struct measure *measures =
        CLI_NEW(&comparison->arena, struct measure, 1 + old->event_count + new->event_count);
    for (size_t i = 0; i <= old->event_count; i++) {
        const struct event_label *label = measure_label(old, i);
        measures[comparison->measure_count++] =
            (struct measure){label, {i, measure_named(new, label->name)}};
    }
    for (size_t i = 0; i <= new->event_count; i++)
        if (measure_named(old, measure_label(new, i)->name) == NO_MEASURE)
            measures[comparison->measure_count++] =
                (struct measure){measure_label(new, i), {NO_MEASURE, i}};
    return measures;
}

static struct pair *add_pair(struct comparison *comparison, const struct measure *measures,
                             const struct report_region *const runs[2])
{
    struct pair *pair = &comparison->pairs[comparison->pair_count++];
    pair->changes = CLI_NEW(&comparison->arena, struct change, comparison->measure_count);
    for (size_t i = 0; i < comparison->measure_count; i++) {
        pair->changes[i].label = measures[i].label;
        for (int side = BEFORE; side <= AFTER; side++) {
            size_t measure = measures[i].on[side];
            if (runs[side] && measure != NO_MEASURE && region_measure(runs[side], measure)->samples)
                pair->changes[i].runs[side] = region_measure(runs[side], measure);
        }
    }
    return pair;
}

/* The paths of both reports, without figures. */
static struct report_tree all_paths(struct comparison *comparison)
{
    struct report_tree all = {0};
    for (int side = BEFORE; side <= AFTER; side++) {
        struct report_region *place = NULL;
        report_tree_foreach (region, &comparison->sides[side].merged->report.regions)
            tree_counterpart(&all, &comparison->arena, &place, region);
    }
    return all;
}

void comparison_pair(struct comparison *comparison)
{
    struct merged *merged[] = {comparison->sides[BEFORE].merged, comparison->sides[AFTER].merged};
    const struct measure *measures = list_measures(comparison);
    struct report_tree all = all_paths(comparison);
    comparison->pairs = CLI_NEW(&comparison->arena, struct pair, 1 + all.region_count);
    const struct report_region *runs[] = {merged[BEFORE]->repeats.totals,
                                          merged[AFTER]->repeats.totals};
    struct pair *total = add_pair(comparison, measures, runs);
    total->path = "";
    total->is_total = true;
    struct report_region *places[2] = {0}, *places_in_runs[2] = {0};
    report_tree_foreach (region, &all) {
        for (int i = BEFORE; i <= AFTER; i++)
            runs[i] =
                tree_counterpart(&merged[i]->repeats.regions, NULL, &places_in_runs[i], region);
        struct pair *pair = add_pair(comparison, measures, runs);
        pair->path = region_path_text(&comparison->arena, region);
        for (int i = BEFORE; i <= AFTER; i++)
            pair->regions[i] =
                tree_counterpart(&merged[i]->report.regions, NULL, &places[i], region);
    }
}
