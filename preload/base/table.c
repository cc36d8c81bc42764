#include "base/table.h"

#include <string.h>

enum { FIRST_SIZE = 16 };

uint64_t hash_text(uint64_t hash, const char *text)
{
    while (*text)
        hash = hash_word(hash, (unsigned char)*text++);
    return hash;
}

bool table_is_same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

static void place(struct table *table, struct table_slot slot)
{
    size_t i = slot.hash;
    while (table->slots[i & table->mask].item)
        i++;
    table->slots[i & table->mask] = slot;
    table->count++;
}

static bool grow(struct table *table, struct arena *arena)
{
    size_t old_size = table->slots ? table->mask + 1 : 0;
    size_t size = old_size ? 2 * old_size : FIRST_SIZE;
    struct table grown = {.slots = ARENA_NEW(arena, struct table_slot, size), .mask = size - 1};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < old_size; i++)
        if (table->slots[i].item)
            place(&grown, table->slots[i]);
    *table = grown;
    return true;
}

bool table_add(struct table *table, struct arena *arena, uint64_t hash, void *item)
{
    if (2 * table->count >= table->mask && !grow(table, arena))
        return false;
    place(table, (struct table_slot){hash, item});
    return true;
}
