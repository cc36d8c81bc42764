#include "base/histogram.h"

#include <string.h>

enum { FIRST_SIZE = 4, KEY_WORDS = HISTOGRAM_MAX_BINS / 64 };

static uint32_t key_of(uint64_t slot)
{
    return slot % HISTOGRAM_MAX_BINS;
}

static struct histogram_bin bin_of(uint64_t slot)
{
    uint64_t bucket = key_of(slot) - 1;
    unsigned shift = bucket < 64 ? 0 : bucket / 32 - 1;
    uint64_t lowest = (bucket - 32 * shift) << shift;
    return (struct histogram_bin){lowest + (1ULL << shift) / 2, slot >> HISTOGRAM_KEY_BITS};
}

static size_t slot_count(const struct histogram *histogram)
{
    return __atomic_load_n(&histogram->slots, __ATOMIC_ACQUIRE)
               ? __atomic_load_n(&histogram->mask, __ATOMIC_ACQUIRE) + 1
               : 0;
}

/* The key's slot, or the free one where it belongs. */
static uint64_t *find(uint64_t *slots, uint32_t mask, uint32_t key)
{
    uint32_t i = key;
    while (slots[i & mask] && key_of(slots[i & mask]) != key)
        i++;
    return &slots[i & mask];
}

static bool grow(struct histogram *histogram, struct arena *arena)
{
    size_t old_size = slot_count(histogram), size = old_size ? 2 * old_size : FIRST_SIZE;
    uint64_t *slots = ARENA_NEW(arena, uint64_t, size);
    if (!slots)
        return false;
    for (size_t i = 0; i < old_size; i++)
        if (histogram->slots[i])
            *find(slots, size - 1, key_of(histogram->slots[i])) = histogram->slots[i];
    /* In this order, a reader on another thread never pairs the new size with the old slots. */
    __atomic_store_n(&histogram->slots, slots, __ATOMIC_RELEASE);
    __atomic_store_n(&histogram->mask, size - 1, __ATOMIC_RELEASE);
    return true;
}

void histogram_add(struct histogram *histogram, struct arena *arena, uint64_t value, uint64_t count)
{
    if (count == 0 || histogram_add_to_existing(histogram, value, count))
        return;
    if (4 * (histogram->used + 1ULL) > 3 * slot_count(histogram) && !grow(histogram, arena))
        return;
    uint32_t key = histogram_key(value);
    *find(histogram->slots, histogram->mask, key) = count << HISTOGRAM_KEY_BITS | key;
    histogram->used++;
}

void histogram_merge(struct histogram *into, struct arena *arena, const struct histogram *from,
                     double scale)
{
    size_t size = slot_count(from);
    const uint64_t *slots = __atomic_load_n(&from->slots, __ATOMIC_ACQUIRE);
    for (size_t i = 0; i < size; i++) {
        uint64_t slot = __atomic_load_n(&slots[i], __ATOMIC_RELAXED);
        if (!slot)
            continue;
        struct histogram_bin bin = bin_of(slot);
        histogram_add(into, arena, (uint64_t)((double)bin.value * scale + 0.5), bin.count);
    }
}

/* Without sorting: a bit for each key gives the order, and a bit for each word of those. */
size_t histogram_bins(const struct histogram *histogram, struct histogram_bin *bins)
{
    uint64_t keys[KEY_WORDS] = {0}, words = 0;
    for (size_t i = 0, size = slot_count(histogram); i < size; i++) {
        uint32_t key = key_of(histogram->slots[i]);
        keys[key / 64] |= (uint64_t)(key != 0) << key % 64;
        words |= 1ULL << key / 64;
    }
    size_t count = 0;
    for (; words; words &= words - 1) {
        unsigned word = __builtin_ctzll(words);
        for (uint64_t bits = keys[word]; bits && count < histogram->used; bits &= bits - 1)
            bins[count++] =
                bin_of(*find(histogram->slots, histogram->mask, 64 * word + __builtin_ctzll(bits)));
    }
    return count;
}

uint64_t histogram_quantile(const struct histogram_bin *bins, size_t count, double share)
{
    uint64_t total = 0, seen = 0;
    for (size_t i = 0; i < count; i++)
        total += bins[i].count;
    for (size_t i = 0; i < count; i++)
        if ((double)(seen += bins[i].count) >= share * (double)total)
            return bins[i].value;
    return 0;
}

void histogram_clear(struct histogram *histogram)
{
    if (histogram->slots)
        memset(histogram->slots, 0, slot_count(histogram) * sizeof(uint64_t));
    histogram->used = 0;
}
