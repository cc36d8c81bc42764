/*
 * Hooking one function. Its first bytes become a jump to a stub of the thunk, and the instructions
 * that were there move to just after the stub.
 */
#pragma once

#include "functions/calls.h"
#include "functions/layout.h"

/* What all patches of one module share. */
struct patcher {
    struct layout *layout;
    struct code_pool *pool;
    struct arena *arena;
    bool may_be_running; /* other threads could be anywhere in the module's code */
};

/* Has the layout watch what a patch might move. `size` is 0 if unknown. */
void patch_prepare(const struct patcher *patcher, uintptr_t function, size_t size);

/*
 * Call it after layout_search_entrances. Sets the hook's target. Returns NULL, or why the function
 * was left as it is.
 */
const char *patch_apply(const struct patcher *patcher, uintptr_t function, size_t size,
                        struct hook *hook);
