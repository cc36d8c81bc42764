/* A module's file: its symbols, and its code as it was before anyone patched it. */
#pragma once

#include "functions/module.h"
#include "functions/tools.h"

struct image {
    const struct module *module;
    Elf *elf;
    uintptr_t start, end; /* of the selected code, in the running program */
    const uint8_t *code;  /* the file's bytes for `start` */
    bool has_go_code;
};

struct symbol {
    const char *name; /* valid until the image is closed */
    uintptr_t address;
    size_t size;      /* 0 if unknown */
    bool is_resolver; /* an IFUNC: the code at the address picks the real function */
};

/* Returns NULL, or why the file cannot be read; then there is nothing to close. */
const char *image_open(struct image *image, const struct module *module);
void image_close(struct image *image);

/* Selects the code of one of the module's segments. False if it has none. */
bool image_select_code(struct image *image, const Elf64_Phdr *segment);

/* Visits the functions of both symbol tables, so many come twice. */
typedef void symbol_visitor(void *context, const struct symbol *symbol);
void image_visit_symbols(const struct image *image, symbol_visitor *visit, void *context);

/* Visits the functions that have unwind information, stripped ones too. They have no names. */
void image_visit_unwind_entries(const struct image *image, symbol_visitor *visit, void *context);

static inline bool image_holds(const struct image *image, uintptr_t address)
{
    return address >= image->start && address < image->end;
}

static inline const uint8_t *image_code_at(const struct image *image, uintptr_t address)
{
    return image->code + (address - image->start);
}
