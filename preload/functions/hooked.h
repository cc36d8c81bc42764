/* The modules that have hooks, and the memory of those. One thread at a time may call it. */
#pragma once

#include "functions/code.h"
#include "functions/image.h"

struct hooked {
    struct arena arena;
    struct code_pool pool;
    uint64_t identity;
    /* One patched function and its first bytes as they were, which only a reload brings back. */
    uintptr_t witness;
    uint8_t original[8];
    struct hooked *next;
};

/* NULL when memory has run out. */
struct hooked *hooked_open(const struct module *module);
void hooked_note_patch(struct hooked *hooked, const struct image *image, uintptr_t function);

/* Keeps it until its module is unloaded, if anything was patched. */
void hooked_close(struct hooked *hooked);

bool hooked_has_module(const struct module *module);

/* Frees the hooks of modules that have been unloaded, or loaded anew. */
void hooked_forget_unloaded(void);
