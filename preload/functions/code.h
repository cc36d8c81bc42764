/* Machine code: assembled in a buffer, then written to executable memory. Not thread-safe. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* The reason to give when executable memory cannot be had or written to. */
#define CODE_IS_FORBIDDEN                                                  \
    "this system forbids changing code; allow writable executable memory " \
    "(SELinux's execmem and execmod, systemd's MemoryDenyWriteExecute)"

enum { CODE_LIMIT = 2048 };

struct code {
    uintptr_t address; /* where it will run */
    size_t size;
    bool failed; /* it is too long, or something in it cannot be encoded there */
    uint8_t bytes[CODE_LIMIT];
};

void code_add(struct code *code, const void *bytes, size_t size);
#define CODE_ADD(code, type, ...) \
    code_add(code, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

static inline uintptr_t code_end(const struct code *code)
{
    return code->address + code->size;
}

/* Whether code_write replaces these bytes in one step, as other threads see it. */
bool code_is_written_at_once(uintptr_t address, size_t size);

/* Puts the code at its address, in pages that have this protection. Returns 0, or -errno. */
long code_write(const struct code *code, int protection);

/* Executable memory. A zeroed struct is an empty pool. */
struct code_pool {
    struct code_chunk *chunks;
    uintptr_t next, end;
};

/*
 * The address for the pool's next code, with room for CODE_LIMIT bytes, or 0. Unless `near` is 0,
 * new memory is at most `reach` bytes away from it.
 */
uintptr_t code_pool_next(struct code_pool *pool, struct arena *arena, uintptr_t near, size_t reach);

/* Writes code that was assembled for that address. Returns 0, or -errno. */
long code_pool_add(struct code_pool *pool, const struct code *code);

void code_pool_release(struct code_pool *pool);
