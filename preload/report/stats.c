#include "report/stats.h"

#include <math.h>

void count_add(struct count *into, const struct count *from)
{
    into->known |= from->known;
    into->value += from->value;
    into->enabled_ns += from->enabled_ns;
    into->running_ns += from->running_ns;
}

double count_running_share(const struct count *count)
{
    if (!count->known || count->running_ns >= count->enabled_ns)
        return count->known;
    return (double)count->running_ns / (double)count->enabled_ns;
}

double count_as_input(const struct count *count)
{
    return count->known ? (double)count->value : NAN;
}

/* Anew from all that was counted, so that the order in which threads are added does not matter. */
static void estimate_gap(struct stats *sum, const struct stats_gap *added)
{
    uint64_t total = sum->total.value - sum->gap.total - added->total;
    uint64_t self = sum->self - sum->gap.self - added->self;
    uint64_t gap_ns = sum->gap.ns + added->ns, counted_ns = sum->total.enabled_ns - gap_ns;
    double share = counted_ns ? (double)gap_ns / (double)counted_ns : 0;
    sum->gap = (struct stats_gap){gap_ns, (uint64_t)((double)total * share),
                                  (uint64_t)((double)self * share)};
    sum->total.value = total + sum->gap.total;
    sum->self = self + sum->gap.self;
}

void stats_add(struct stats *into, struct arena *arena, const struct stats *from)
{
    count_add(&into->total, &from->total);
    into->self += from->self;
    if (into->gap.ns || from->gap.ns)
        estimate_gap(into, &from->gap);
    if (from->samples == 0)
        return;
    /* Chan's formula for the variance of two sets together. */
    double distance = from->mean - into->mean;
    double weight = (double)from->samples / (double)(into->samples + from->samples);
    into->squared_deviations +=
        from->squared_deviations + distance * distance * (double)into->samples * weight;
    into->mean += distance * weight;
    into->min = into->samples ? MIN(into->min, from->min) : from->min;
    into->max = MAX(into->max, from->max);
    if (into->percentiles == PERCENTILES_BINNED && from->percentiles == PERCENTILES_BINNED) {
        histogram_merge(&into->histogram, arena, &from->histogram, 1);
    } else {
        into->percentiles = into->samples ? PERCENTILES_LOST : from->percentiles;
        into->stated = from->stated;
    }
    into->samples += from->samples;
}

double stats_stddev(const struct stats *stats)
{
    /* The builtin is one instruction, so the host is spared loading libm. */
    return stats->samples ? __builtin_sqrt(stats->squared_deviations / (double)stats->samples) : 0;
}
