/*
 * A sparse histogram of 64-bit values. Values below 64 are exact; above, each power of two has 32
 * buckets, so a bucket's middle is within 1.6% of its values. Memory follows the buckets in use.
 */
#pragma once

#include "base/arena.h"
#include "base/macros.h"

#include <stdint.h>

enum { HISTOGRAM_KEY_BITS = 11, HISTOGRAM_MAX_BINS = 1 << HISTOGRAM_KEY_BITS };

/* A zeroed struct is an empty histogram. */
struct histogram {
    /* An open-addressed table. A slot is count << HISTOGRAM_KEY_BITS | key, or 0 if free. */
    uint64_t *slots;
    uint32_t mask, used;
};

struct histogram_bin {
    uint64_t value, count;
};

/* The bucket's number plus one. */
ALWAYS_INLINE uint32_t histogram_key(uint64_t value)
{
    uint32_t shift = (63 ^ __builtin_clzll(value | 32)) - 5;
    return 32 * shift + (uint32_t)(value >> shift) + 1;
}

/* Counts `value` if its bucket exists already, so without touching new memory. */
ALWAYS_INLINE bool histogram_add_to_existing(struct histogram *histogram, uint64_t value,
                                             uint64_t count)
{
    if (UNLIKELY(!histogram->slots))
        return false;
    uint32_t key = histogram_key(value);
    for (uint32_t i = key;; i++) {
        uint64_t *slot = &histogram->slots[i & histogram->mask];
        if (LIKELY(*slot % HISTOGRAM_MAX_BINS == key)) {
            *slot += count << HISTOGRAM_KEY_BITS;
            return true;
        }
        if (*slot == 0)
            return false;
    }
}

/* Without memory the value is left out, and the arena says so. */
void histogram_add(struct histogram *histogram, struct arena *arena, uint64_t value,
                   uint64_t count);

/* Adds all of `from`, its values multiplied by `scale`. Another thread may be adding to `from`. */
void histogram_merge(struct histogram *into, struct arena *arena, const struct histogram *from,
                     double scale);

/* Fills `bins`, which has room for `used`, in rising order. Returns how many there are. */
size_t histogram_bins(const struct histogram *histogram, struct histogram_bin *bins);

/* The value with at least `share` (0 to 1) of the counts at or below it; 0 if there are none. */
uint64_t histogram_quantile(const struct histogram_bin *bins, size_t count, double share);

/* Empties the histogram and keeps its memory. */
void histogram_clear(struct histogram *histogram);
