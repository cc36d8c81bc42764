#include "functions/layout.h"

#include "base/sys.h"

#include <string.h>

enum { BITMAP_COUNT = 6, WORD_BITS = 64 };

static size_t words_of(const struct image *image)
{
    return (image->end - image->start) / WORD_BITS + 1;
}

static void mark(const struct layout *layout, uint64_t *bits, uintptr_t address)
{
    size_t offset = address - layout->image->start;
    if (image_holds(layout->image, address))
        bits[offset / WORD_BITS] |= 1ULL << offset % WORD_BITS;
}

static bool is_marked(const struct layout *layout, const uint64_t *bits, uintptr_t address)
{
    size_t offset = address - layout->image->start;
    return image_holds(layout->image, address) &&
           bits[offset / WORD_BITS] >> offset % WORD_BITS & 1;
}

static void mark_start(void *context, const struct symbol *symbol)
{
    const struct layout *layout = context;
    mark(layout, layout->starts, symbol->address);
    if (!symbol->name)
        mark(layout, layout->unwindable, symbol->address);
    else if (!strstr(symbol->name, ".cold"))
        mark(layout, layout->named, symbol->address);
}

bool layout_open(struct layout *layout, const struct image *image)
{
    size_t words = words_of(image);
    uint64_t *bits = sys_map(BITMAP_COUNT * words * sizeof *bits);
    if (!bits)
        return false;
    *layout = (struct layout){.image = image,
                              .starts = bits,
                              .named = bits + words,
                              .unwindable = bits + 2 * words,
                              .watched = bits + 3 * words,
                              .entered = bits + 4 * words,
                              .displaced = bits + 5 * words};
    mark(layout, layout->starts, image->start);
    image_visit_symbols(image, mark_start, layout);
    image_visit_unwind_entries(image, mark_start, layout);
    return true;
}

void layout_close(struct layout *layout)
{
    sys_unmap(layout->starts, BITMAP_COUNT * words_of(layout->image) * sizeof(uint64_t));
}

uintptr_t layout_function_start(const struct layout *layout, uintptr_t address)
{
    size_t offset = address - layout->image->start, index = offset / WORD_BITS;
    uint64_t word = layout->starts[index] & ~0ULL >> (WORD_BITS - 1 - offset % WORD_BITS);
    while (!word)
        word = layout->starts[--index];
    return layout->image->start + index * WORD_BITS + (WORD_BITS - 1 - __builtin_clzll(word));
}

uintptr_t layout_next_start(const struct layout *layout, uintptr_t address)
{
    do
        address++;
    while (address < layout->image->end && !is_marked(layout, layout->starts, address));
    return address;
}

bool layout_has_unwind_entry(const struct layout *layout, uintptr_t function)
{
    return is_marked(layout, layout->unwindable, function);
}

bool layout_is_ordinary(const struct layout *layout, uintptr_t function)
{
    return layout_has_unwind_entry(layout, function) && is_marked(layout, layout->named, function);
}

void layout_note_displaced(struct layout *layout, uintptr_t function)
{
    mark(layout, layout->displaced, function);
}

bool layout_is_displaced(const struct layout *layout, uintptr_t function)
{
    return is_marked(layout, layout->displaced, function);
}

bool layout_decode(const struct layout *layout, struct instruction *instruction, uintptr_t address)
{
    const struct image *image = layout->image;
    return image_holds(image, address) && machine_decode(instruction, image_code_at(image, address),
                                                         image->end - address, address);
}

void layout_watch(struct layout *layout, uintptr_t start, uintptr_t end)
{
    layout->is_watching |= start < end;
    for (uintptr_t address = start; address < end; address++)
        mark(layout, layout->watched, address);
}

/*
 * Whether what looks like a branch at `source` is one, and not part of another instruction. Code
 * that cannot be decoded might be anything. `last` saves decoding a function again for each guess.
 */
static bool is_real_branch(const struct layout *layout, struct instruction *last, uintptr_t source,
                           uintptr_t target)
{
    uintptr_t function = layout_function_start(layout, source);
    if (function == layout_function_start(layout, target))
        return false;
    if (last->address < function)
        *last = (struct instruction){.address = function};
    while (last->address + last->length <= source)
        if (!layout_decode(layout, last, last->address + last->length))
            return true;
    return last->target == target;
}

/* Decoding everything would take about twenty times as long as guessing first. */
void layout_search_entrances(struct layout *layout)
{
    const struct image *image = layout->image;
    struct instruction last = {0};
    if (!layout->is_watching)
        return;
    /* Section headers follow the code in the file, so a guess may read past its end. */
    for (uintptr_t source = image->start; source < image->end; source += machine.alignment) {
        uintptr_t target = machine_guess_target(image_code_at(image, source), source);
        if (is_marked(layout, layout->watched, target) &&
            is_real_branch(layout, &last, source, target))
            mark(layout, layout->entered, target);
    }
}

bool layout_is_entered(const struct layout *layout, uintptr_t start, uintptr_t end)
{
    for (uintptr_t address = start; address < end; address++)
        if (is_marked(layout, layout->entered, address))
            return true;
    return false;
}
