/* A thread's region names, found by content, eight bytes at a time. */
#pragma once

#include "arch/cpu.h"
#include "base/table.h"

enum { NAME_LIMIT = 4096 }; /* longer names are cut to this many bytes */

struct name {
    uint64_t last_mask; /* the bytes of the last word that count, its terminator included */
    uint16_t last_word; /* the index of that word */
    uint16_t
        safe_page_offset; /* text that starts up to here can be read in words within its page */
    /* Begins past a limit, whose ends are still to come. */
    uint32_t ignored;
    struct region *open;        /* where it is open now, or NULL */
    struct region *last_region; /* where it was last begun: the first guess for the next time */
    struct name *successor;     /* what was begun after it last time: likewise */
    struct region *regions;     /* all of its regions, by next_of_name */
    struct name *next;
    uint32_t paused_frames;
    bool was_unmatched;
    uint64_t words[];
};

struct names {
    struct table table;
    struct name *first;
    bool any_was_cut;
};

enum { SMALLEST_PAGE = 4096 };

bool name_matches_near_page_end(const struct name *name, const char *text);

ALWAYS_INLINE bool name_is_near_page_end(const struct name *name, const char *text)
{
    return UNLIKELY((uintptr_t)text % SMALLEST_PAGE > name->safe_page_offset);
}

ALWAYS_INLINE bool name_matches(const struct name *name, const char *text)
{
    if (name_is_near_page_end(name, text))
        return name_matches_near_page_end(name, text);
    size_t i = 0;
    for (; i < name->last_word; i++)
        if (cpu_load_word(text + 8 * i) != name->words[i])
            return false;
    return (cpu_load_word(text + 8 * i) & name->last_mask) == name->words[i];
}

static inline const char *name_text(const struct name *name)
{
    return (const char *)name->words;
}

/* NULL if the thread has not used this name. */
struct name *names_find(const struct names *names, const char *text);

/* Adds a name that is not there yet. NULL without memory. */
struct name *names_add(struct names *names, struct arena *arena, const char *text);

/* A name that no text matches, or NULL. */
struct name *name_of_nothing(struct arena *arena);
