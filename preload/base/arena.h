/* Memory without malloc: handed out piece by piece, given back all at once. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A zeroed struct is an empty arena. */
struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t mapped;
    /* A forked child sees zeros. In return, a fork costs the parent no copy-on-write faults. */
    bool wipe_on_fork;
    /* Until it is released. Large chunks take far fewer faults, for up to 2 MB more memory. */
    bool wants_huge_pages;
    /* Set when an allocation has failed, so that a long job can check once at its end. */
    bool exhausted;
};

/* Zeroed and aligned for any type; NULL when memory has run out. */
void *arena_alloc(struct arena *arena, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* A terminated copy of `length` bytes, or NULL. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);

/* Frees everything. The arena may live inside its own memory. */
void arena_release(struct arena *arena);

/* The same, but keeps the first chunk for the next small job. */
void arena_reuse(struct arena *arena);

/* Around one fork: lets the child have a wipe-on-fork arena after all. The second call takes the
 * parent's copy-on-write faults at once. */
void arena_share_with_child(const struct arena *arena);
void arena_unshare(const struct arena *arena);
