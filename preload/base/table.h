/* A hash table of pointers in an arena. The caller hashes and compares; nothing is ever removed. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* A zeroed struct is an empty table. */
struct table {
    struct table_slot {
        uint64_t hash;
        void *item;
    } * slots;
    size_t mask, count;
};

/* Adds one more word to a hash. Start from 0. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t hash_text(uint64_t hash, const char *text);

/* The item with this hash for which `matches(item, key)` holds, or NULL. */
static inline void *table_find(const struct table *table, uint64_t hash,
                               bool (*matches)(const void *item, const void *key), const void *key)
{
    if (!table->slots)
        return NULL;
    for (size_t i = hash;; i++) {
        const struct table_slot *slot = &table->slots[i & table->mask];
        if (!slot->item || (slot->hash == hash && matches(slot->item, key)))
            return slot->item;
    }
}

/* A `matches` for a table of strings. */
bool table_is_same_text(const void *item, const void *key);

/* False when memory has run out. */
bool table_add(struct table *table, struct arena *arena, uint64_t hash, void *item);
