/* Finished figures, in their final units, and how two of them add up. */
#pragma once

#include "base/histogram.h"

/* One event's total. A zeroed struct is unknown, and adding it changes nothing. */
struct count {
    bool known;
    uint64_t value; /* already scaled, if it is an estimate */
    /* CPU time that it stands for, and the part of it in which the event was on a counter. */
    uint64_t enabled_ns, running_ns;
};

/* Only a report that was read without its histograms has the last two. */
enum percentiles { PERCENTILES_BINNED, PERCENTILES_STATED, PERCENTILES_LOST };

/* One event, or the wall time, over a region's calls. A zeroed struct is empty. */
struct stats {
    struct count total;
    uint64_t self;
    /* Threads on which the event never had its turn on a counter: their CPU time, and the parts of
     * `total` and `self` that stand for them, at the other threads' rate. */
    struct stats_gap {
        uint64_t ns, total, self;
    } gap;
    /* The rest describes single calls. Re-entries and calls never on a counter are no samples. */
    uint64_t samples, min, max;
    double mean;
    double squared_deviations; /* from the mean, summed */
    enum percentiles percentiles;
    union {
        struct histogram histogram;
        struct {
            uint64_t p50, p99;
        } stated;
    };
};

void count_add(struct count *into, const struct count *from);

/* The share of time really counted: 1 for an exact count, less for an estimate, 0 if unknown. */
double count_running_share(const struct count *count);

/* The value as a metric's input: NAN if unknown. */
double count_as_input(const struct count *count);

void stats_add(struct stats *into, struct arena *arena, const struct stats *from);

/* Of the population. It means nothing without samples. */
double stats_stddev(const struct stats *stats);
