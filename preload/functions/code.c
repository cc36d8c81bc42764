#include "functions/code.h"

#include "base/macros.h"
#include "base/sys.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 << 10, CODE_ALIGNMENT = 16, POOL_PROTECTION = PROT_READ | PROT_EXEC };

struct code_chunk {
    struct code_chunk *previous;
    uintptr_t address;
};

void code_add(struct code *code, const void *bytes, size_t size)
{
    if (size > CODE_LIMIT - code->size) {
        code->failed = true;
        return;
    }
    memcpy(code->bytes + code->size, bytes, size);
    code->size += size;
}

bool code_is_written_at_once(uintptr_t address, size_t size)
{
    return address % sizeof(uint64_t) + size <= sizeof(uint64_t);
}

/* Word by word, and without memcpy, which may be the very function that is being changed. */
static void store(const struct code *code)
{
    for (size_t done = 0; done < code->size;) {
        size_t offset = (code->address + done) % sizeof(uint64_t);
        volatile uint64_t *word = (uint64_t *)(code->address + done - offset);
        uint64_t value = *word;
        for (; offset < sizeof value && done < code->size; offset++)
            ((uint8_t *)&value)[offset] = code->bytes[done++];
        *word = value;
    }
}

long code_write(const struct code *code, int protection)
{
    uintptr_t page = code->address & -(uintptr_t)getpagesize();
    size_t size = code_end(code) - page;
    /* The pages stay executable throughout: they may hold code that is running. */
    long result = sys_call(SYS_mprotect, page, size, protection | PROT_WRITE);
    if (result < 0)
        return result;
    store(code);
    __builtin___clear_cache((char *)code->address, (char *)code_end(code));
    sys_call(SYS_mprotect, page, size, protection);
    return 0;
}

static uintptr_t map_chunk(uintptr_t hint, uintptr_t near, size_t reach)
{
    long address =
        sys_call(SYS_mmap, hint, CHUNK_SIZE, POOL_PROTECTION, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address < 0)
        return 0;
    if (!near ||
        MAX(near, (uintptr_t)address + CHUNK_SIZE) - MIN(near, (uintptr_t)address) <= reach)
        return address;
    sys_unmap((void *)address, CHUNK_SIZE);
    return 0;
}

/* Searches downwards only: above a program, its heap grows, and above the libraries, the stack. */
static uintptr_t map_chunk_near(uintptr_t near, size_t reach)
{
    uintptr_t address = map_chunk(0, near, reach);
    for (size_t distance = CHUNK_SIZE; !address && distance < MIN(reach, near);
         distance += MAX(distance / 16, (size_t)CHUNK_SIZE))
        address = map_chunk((near - distance) & -(uintptr_t)CHUNK_SIZE, near, reach);
    return address;
}

uintptr_t code_pool_next(struct code_pool *pool, struct arena *arena, uintptr_t near, size_t reach)
{
    if (pool->end - pool->next >= CODE_LIMIT)
        return pool->next;
    struct code_chunk *chunk = ARENA_NEW(arena, struct code_chunk, 1);
    uintptr_t address = chunk ? map_chunk_near(near, reach) : 0;
    if (!address)
        return 0;
    *chunk = (struct code_chunk){pool->chunks, address};
    *pool = (struct code_pool){chunk, address, address + CHUNK_SIZE};
    return address;
}

long code_pool_add(struct code_pool *pool, const struct code *code)
{
    pool->next += roundup(code->size, CODE_ALIGNMENT);
    return code_write(code, POOL_PROTECTION);
}

void code_pool_release(struct code_pool *pool)
{
    for (const struct code_chunk *chunk = pool->chunks; chunk; chunk = chunk->previous)
        sys_unmap((void *)chunk->address, CHUNK_SIZE);
    *pool = (struct code_pool){0};
}
