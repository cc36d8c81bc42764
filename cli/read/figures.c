#include "read/figures.h"

#include <math.h>

#define AS_MANY_AS_CALLS UINT64_MAX

/* A file has only the running share. It is kept as parts of this, times the row's milliseconds. */
enum { SHARE_PARTS = 1000000 };

void count_read(struct cursor *cursor, struct count *count)
{
    count->known = !cursor_null(cursor);
    count->value = count->known ? cursor_count(cursor) : 0;
}

void count_set_share(struct count *count, double share)
{
    count->enabled_ns = SHARE_PARTS;
    count->running_ns = (uint64_t)(MIN(share, 1) * SHARE_PARTS + 0.5);
}

void count_read_share(struct cursor *cursor, struct count *count)
{
    if (!cursor_null(cursor))
        count_set_share(count, cursor_real(cursor));
}

void count_weigh(struct count *count, const struct count *whole, uint64_t ns)
{
    if (count->known && !count->enabled_ns)
        count_set_share(count, whole && whole->known ? count_running_share(whole) : 1);
    uint64_t weight = MAX(ns / SHARE_PARTS, 1);
    count->enabled_ns *= weight;
    count->running_ns *= weight;
}

/* A list of [value, calls]. Another writer's form of histogram is passed over. */
static uint64_t read_histogram(struct cursor *cursor, struct histogram *histogram)
{
    struct cursor start = *cursor;
    uint64_t samples = 0;
    for (cursor_enter(cursor, '['); cursor_next_element(cursor);) {
        cursor_enter(cursor, '[');
        uint64_t value = cursor_next_element(cursor) ? cursor_count(cursor) : 0;
        if (!cursor_next_element(cursor))
            cursor_fail(cursor, "no pair");
        uint64_t count = cursor_count(cursor);
        if (cursor_next_element(cursor))
            cursor_fail(cursor, "no pair");
        histogram_add(histogram, cursor->arena, value, count);
        samples += count;
    }
    if (!cursor->problem)
        return samples;
    *cursor = start;
    cursor_skip(cursor);
    return 0;
}

/* What is read only to work out other figures. */
struct extras {
    uint64_t binned, p50, p99;
    bool has_samples, has_mean, has_p50, has_p99;
};

static void read_member(struct cursor *cursor, struct key key, struct stats *stats,
                        struct extras *extras)
{
    if (key_is(key, "total"))
        count_read(cursor, &stats->total);
    else if (cursor_null(cursor))
        return;
    else if (key_is(key, "self") || key_is(key, "max_rank"))
        stats->self = cursor_count(cursor);
    else if (key_is(key, "min"))
        stats->min = cursor_count(cursor);
    else if (key_is(key, "max"))
        stats->max = cursor_count(cursor);
    else if (key_is(key, "mean"))
        stats->mean = cursor_real(cursor), extras->has_mean = true;
    else if (key_is(key, "stddev"))
        stats->squared_deviations = pow(cursor_real(cursor), 2);
    else if (key_is(key, "p50"))
        extras->p50 = cursor_count(cursor), extras->has_p50 = true;
    else if (key_is(key, "p99"))
        extras->p99 = cursor_count(cursor), extras->has_p99 = true;
    else if (key_is(key, "samples"))
        stats->samples = cursor_count(cursor), extras->has_samples = true;
    else if (key_is(key, "running"))
        count_read_share(cursor, &stats->total);
    else if (key_is(key, "histogram"))
        extras->binned = read_histogram(cursor, &stats->histogram);
    else
        cursor_skip(cursor);
}

void stats_read(struct cursor *cursor, struct stats *stats)
{
    struct extras extras = {0};
    struct key key;
    if (cursor_null(cursor))
        return;
    *stats = (struct stats){0};
    for (cursor_enter(cursor, '{'); cursor_next_member(cursor, &key);)
        read_member(cursor, key, stats, &extras);
    if (!extras.has_samples && extras.has_mean)
        stats->samples = extras.binned ?: AS_MANY_AS_CALLS;
    if (extras.binned)
        return;
    stats->percentiles = extras.has_p50 && extras.has_p99 ? PERCENTILES_STATED : PERCENTILES_LOST;
    stats->stated.p50 = extras.p50;
    stats->stated.p99 = extras.p99;
}

void stats_complete(struct stats *stats, struct arena *arena, uint64_t calls, bool is_spread)
{
    if (stats->samples == AS_MANY_AS_CALLS)
        stats->samples = calls;
    stats->squared_deviations *= (double)(stats->samples - (is_spread && stats->samples));
    if (stats->percentiles == PERCENTILES_BINNED || (stats->samples && stats->min != stats->max))
        return;
    stats->percentiles = PERCENTILES_BINNED;
    stats->histogram = (struct histogram){0};
    histogram_add(&stats->histogram, arena, stats->min, stats->samples);
}
