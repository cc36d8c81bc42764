#include "merge/spread.h"

#include "read/rows.h"

#include <math.h>

struct spread spread_new(struct arena *arena, size_t event_count)
{
    return (struct spread){region_new(arena, event_count), {.event_count = event_count}};
}

uint64_t spread_size(const struct spread *spread)
{
    return spread->totals->wall.samples;
}

void spread_tally(struct spread *sums, struct arena *arena, const struct report *report)
{
    for (size_t i = 0; i < report->event_count; i++)
        count_add(&sums->totals->events[i].total, &report->counts[i]);
    struct report_region *place = NULL;
    report_tree_foreach (region, &report->regions) {
        struct report_region *sum = tree_counterpart(&sums->regions, arena, &place, region);
        sum->calls += region->calls;
        for (size_t i = 0; i <= report->event_count; i++)
            count_add(&region_measure(sum, i)->total, &region_measure(region, i)->total);
    }
}

static void add_stats(struct stats *into, const struct stats *from)
{
    uint64_t rank =
        from->samples && (!into->samples || from->max > into->max) ? from->self : into->self;
    stats_add(into, NULL, from);
    into->self = rank;
}

static struct stats sample_of(struct count total, int rank)
{
    return (struct stats){.total = total,
                          .self = MAX(rank, 0),
                          .samples = total.known,
                          .min = total.value,
                          .max = total.value,
                          .mean = (double)total.value};
}

/* With `rank`, `from` holds sums that become one sample; without, it holds samples. */
static void add_region(struct report_region *into, const struct report_region *from,
                       size_t event_count, const int *rank)
{
    into->calls += from->calls;
    for (size_t i = 0; i <= event_count; i++) {
        const struct stats *stats = region_measure(from, i);
        struct stats added = rank ? sample_of(stats->total, *rank) : *stats;
        added.percentiles = PERCENTILES_LOST;
        add_stats(region_measure(into, i), &added);
    }
}

static void add_all(struct spread *into, struct arena *arena, const struct spread *from,
                    const int *rank)
{
    size_t event_count = into->regions.event_count;
    add_region(into->totals, from->totals, event_count, rank);
    struct report_region *place = NULL;
    report_tree_foreach (region, &from->regions)
        add_region(tree_counterpart(&into->regions, arena, &place, region), region, event_count,
                   rank);
}

void spread_add_sample(struct spread *spread, struct arena *arena, const struct spread *sums,
                       int rank)
{
    add_all(spread, arena, sums, &rank);
}

void spread_add(struct spread *spread, struct arena *arena, const struct spread *from)
{
    add_all(spread, arena, from, NULL);
}

void spread_add_absences(struct spread *spread)
{
    uint64_t runs = spread_size(spread);
    report_tree_foreach (region, &spread->regions) {
        uint64_t absences = runs - MIN(region->wall.samples, runs);
        for (size_t i = 0; i <= spread->regions.event_count; i++) {
            struct stats *stats = region_measure(region, i);
            uint64_t counted = region_measure(spread->totals, i)->samples;
            /* A run that did not count the event says nothing about it. */
            uint64_t zeros = MIN(absences, counted - MIN(stats->samples, counted));
            if (stats->samples)
                add_stats(stats, &(struct stats){.samples = zeros});
        }
    }
}

/* Student's t for a two-sided 95% interval: a table, then Fisher's expansion (within 0.1%). */
static double student_t(double degrees)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447,
                                   2.365,  2.306, 2.262, 2.228, 2.201};
    size_t whole = (size_t)(degrees + 1e-9);
    if (whole <= LENGTH_OF(table))
        return table[MAX(whole, 1) - 1];
    return 1.959964 + 2.372272 / degrees + 2.822499 / (degrees * degrees);
}

double spread_stddev(const struct stats *stats)
{
    return stats->samples < 2 ? NAN
                              : sqrt(stats->squared_deviations / (double)(stats->samples - 1));
}

static double variance_of_mean(const struct stats *stats)
{
    return pow(spread_stddev(stats), 2) / (double)stats->samples;
}

double spread_margin(const struct stats *stats)
{
    return stats->samples < 2
               ? NAN
               : student_t((double)(stats->samples - 1)) * sqrt(variance_of_mean(stats));
}

/* Welch's interval, which does not assume that both vary alike. */
double spread_margin_between(const struct stats *a, const struct stats *b)
{
    if (a->samples < 2 || b->samples < 2)
        return NAN;
    double of_a = variance_of_mean(a), of_b = variance_of_mean(b), sum = of_a + of_b;
    if (sum == 0)
        return 0;
    double degrees =
        sum * sum /
        (of_a * of_a / (double)(a->samples - 1) + of_b * of_b / (double)(b->samples - 1));
    return student_t(degrees) * sqrt(sum);
}

double spread_imbalance(const struct stats *stats)
{
    return stats->samples && stats->mean > 0 ? (double)stats->max / stats->mean : NAN;
}
