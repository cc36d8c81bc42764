/*
 * Hooking one function. Its first bytes become a jump to a stub of the thunk, and the instructions
 * that were there move to just after the stub.
 */
#pragma once

#include "functions/calls.h"
#include "functions/hooked.h"
#include "functions/layout.h"

/* What all patches of one module share. */
struct patcher {
    struct layout *layout;
    struct hooked *hooked;
    bool may_be_running; /* other threads could be anywhere in the module's code */
};

/*
 * Has the layout watch what a patch might move. `size` is 0 if unknown. Returns whether the
 * function is cramped: it needs room in its neighbourhood, so it should be patched before the
 * others.
 */
bool patch_prepare(const struct patcher *patcher, uintptr_t function, size_t size);

/*
 * Call it after layout_search_entrances. Sets the hook's target. Returns NULL, or why the function
 * was left as it is.
 */
const char *patch_apply(const struct patcher *patcher, uintptr_t function, size_t size,
                        struct hook *hook);
