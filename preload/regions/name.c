#include "regions/name.h"

#include <string.h>

#define ONES 0x0101010101010101ULL

static NOINLINE uint64_t load_bytewise(const char *text)
{
    uint64_t word = 0;
    for (int i = 0; i < 8 && text[i]; i++)
        word |= (uint64_t)(unsigned char)text[i] << 8 * i;
    return word;
}

/* The bytes after a terminator are anything. */
ALWAYS_INLINE uint64_t load_safely(const char *text)
{
    return LIKELY((uintptr_t)text % SMALLEST_PAGE <= SMALLEST_PAGE - 8) ? cpu_load_word(text)
                                                                        : load_bytewise(text);
}

bool name_matches_near_page_end(const struct name *name, const char *text)
{
    size_t i = 0;
    for (; i < name->last_word; i++)
        if (load_safely(text + 8 * i) != name->words[i])
            return false;
    return (load_safely(text + 8 * i) & name->last_mask) == name->words[i];
}

ALWAYS_INLINE uint64_t hash_name(const char *text)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < NAME_LIMIT; at += 8) {
        uint64_t word = load_safely(text + at);
        uint64_t zero_bytes = (word - ONES) & ~word & ONES << 7;
        if (zero_bytes)
            return hash_word(hash, word & (zero_bytes ^ (zero_bytes - 1)));
        hash = hash_word(hash, word);
    }
    return hash;
}

static inline bool has_text(const void *name, const void *text)
{
    return name_matches(name, text);
}

struct name *names_find(const struct names *names, const char *text)
{
    return table_find(&names->table, hash_name(text), has_text, text);
}

static struct name *new_name(struct arena *arena, const char *text, size_t length)
{
    struct name *name = arena_alloc(arena, sizeof *name + length + 8);
    if (!name)
        return NULL;
    size_t last_byte = MIN(length, (size_t)NAME_LIMIT - 1);
    name->last_word = last_byte / 8;
    name->last_mask = UINT64_MAX >> 8 * (7 - last_byte % 8);
    name->safe_page_offset = SMALLEST_PAGE - 8 * (name->last_word + 1);
    name->successor = name;
    memcpy(name->words, text, length);
    return name;
}

struct name *names_add(struct names *names, struct arena *arena, const char *text)
{
    size_t length = strnlen(text, NAME_LIMIT);
    struct name *name = new_name(arena, text, length);
    if (!name || !table_add(&names->table, arena, hash_name(text), name))
        return NULL;
    names->any_was_cut |= text[length] != '\0';
    name->next = names->first;
    __atomic_store_n(&names->first, name, __ATOMIC_RELEASE);
    return name;
}

struct name *name_of_nothing(struct arena *arena)
{
    struct name *name = new_name(arena, "", 0);
    if (name)
        name->words[0] = ~name->last_mask;
    return name;
}
