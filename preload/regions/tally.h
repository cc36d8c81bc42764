/* Running statistics of one number over a region's calls, in memory that does not grow with them.
 */
#pragma once

#include "base/histogram.h"

struct tally {
    struct histogram histogram;
    unsigned __int128 sum_of_squares; /* exact, so that equal calls have no deviation at all */
    uint64_t samples, sum, min, max;
};

static inline void tally_clear(struct tally *tally)
{
    histogram_clear(&tally->histogram);
    *tally = (struct tally){.histogram = tally->histogram, .min = UINT64_MAX};
}

ALWAYS_INLINE void tally_add_moments(struct tally *tally, uint64_t value, uint64_t times)
{
    tally->samples += times;
    tally->sum += value * times;
    tally->sum_of_squares += (unsigned __int128)value * (value * times);
    if (UNLIKELY(value < tally->min))
        tally->min = value;
    if (UNLIKELY(value > tally->max))
        tally->max = value;
}

ALWAYS_INLINE void tally_add(struct tally *tally, struct arena *arena, uint64_t value,
                             uint64_t times)
{
    if (UNLIKELY(!histogram_add_to_existing(&tally->histogram, value, times)))
        histogram_add(&tally->histogram, arena, value, times);
    tally_add_moments(tally, value, times);
}
