#include "base/arena.h"

#include "base/macros.h"
#include "base/sys.h"

#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 64 << 10, LARGEST_CHUNK = 4 << 20 };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
};

static void use_chunk(struct arena *arena, struct arena_chunk *chunk)
{
    arena->chunks = chunk;
    arena->next = (char *)(chunk + 1);
    arena->end = (char *)chunk + chunk->size;
    arena->mapped += chunk->size;
}

static bool add_chunk(struct arena *arena, size_t needed)
{
    size_t usual = MIN(MAX(arena->mapped, (size_t)SMALLEST_CHUNK), (size_t)LARGEST_CHUNK);
    size_t size = roundup(MAX(needed + sizeof(struct arena_chunk), usual), SMALLEST_CHUNK);
    struct arena_chunk *chunk = sys_map(size);
    if (!chunk)
        return false;
    if (arena->wipe_on_fork)
        sys_call(SYS_madvise, chunk, size, MADV_WIPEONFORK);
    if (arena->wants_huge_pages && size >= LARGEST_CHUNK / 2)
        sys_call(SYS_madvise, chunk, size, MADV_HUGEPAGE);
    *chunk = (struct arena_chunk){arena->chunks, size};
    use_chunk(arena, chunk);
    return true;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = roundup(size ?: 1, ALIGNMENT);
    if (size > (size_t)(arena->end - arena->next) && !add_chunk(arena, size)) {
        arena->exhausted = true;
        return NULL;
    }
    void *memory = arena->next;
    arena->next += size;
    /* Also on fresh pages: it takes their faults now rather than inside someone's region. */
    return memset(memory, 0, size);
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static void unmap_until(struct arena_chunk *chunk, const struct arena_chunk *kept)
{
    while (chunk != kept) {
        struct arena_chunk *previous = chunk->previous;
        sys_unmap(chunk, chunk->size);
        chunk = previous;
    }
}

void arena_release(struct arena *arena)
{
    struct arena_chunk *chunks = arena->chunks;
    *arena = (struct arena){.wipe_on_fork = arena->wipe_on_fork};
    unmap_until(chunks, NULL);
}

void arena_reuse(struct arena *arena)
{
    struct arena_chunk *chunks = arena->chunks, *first = chunks;
    while (first && first->previous)
        first = first->previous;
    *arena = (struct arena){.wipe_on_fork = arena->wipe_on_fork};
    if (first)
        use_chunk(arena, first);
    unmap_until(chunks, first);
}

void arena_share_with_child(const struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks; chunk; chunk = chunk->previous)
        sys_call(SYS_madvise, chunk, chunk->size, MADV_KEEPONFORK);
}

void arena_unshare(const struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks; chunk; chunk = chunk->previous) {
        size_t used = chunk == arena->chunks ? (size_t)(arena->next - (char *)chunk) : chunk->size;
        sys_call(SYS_madvise, chunk, used, MADV_POPULATE_WRITE);
        sys_call(SYS_madvise, chunk, chunk->size, MADV_WIPEONFORK);
    }
}
