/* Where a module's functions start, and where other functions branch into them. */
#pragma once

#include "functions/image.h"
#include "functions/machine.h"

struct layout {
    const struct image *image;
    /* Each has a bit for every byte of code. */
    uint64_t *starts, *named, *unwindable, *watched, *entered, *displaced;
    bool is_watching;
};

/* False when memory has run out. */
bool layout_open(struct layout *layout, const struct image *image);
void layout_close(struct layout *layout);

/* The start of the function that holds the address, and the start of the one after it. */
uintptr_t layout_function_start(const struct layout *layout, uintptr_t address);
uintptr_t layout_next_start(const struct layout *layout, uintptr_t address);

bool layout_has_unwind_entry(const struct layout *layout, uintptr_t function);

/* Whether it has that and a symbol, and is no cold part, which unwinders enter anywhere. */
bool layout_is_ordinary(const struct layout *layout, uintptr_t function);

/* A displaced function starts with a jump to its moved instructions, but has no hook. */
void layout_note_displaced(struct layout *layout, uintptr_t function);
bool layout_is_displaced(const struct layout *layout, uintptr_t function);

/* Decodes the file's instruction for this address. */
bool layout_decode(const struct layout *layout, struct instruction *instruction, uintptr_t address);

/*
 * First watch every range of interest, then search once, which reads all the code. After that,
 * layout_is_entered tells whether another function has a direct branch into a watched range.
 */
void layout_watch(struct layout *layout, uintptr_t start, uintptr_t end);
void layout_search_entrances(struct layout *layout);
bool layout_is_entered(const struct layout *layout, uintptr_t start, uintptr_t end);
