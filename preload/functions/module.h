/* The program and its libraries, as the dynamic linker has loaded them. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Valid while it stays loaded. */
struct module {
    const char *path;
    uintptr_t bias; /* added to the addresses in its file */
    const Elf64_Phdr *segments;
    size_t segment_count;
    bool is_program;
};

/* Visits each module that was loaded since the last call, and perhaps a few older ones. */
void modules_visit_new(void (*visit)(const struct module *module));

/* False if the address is in no module. */
bool module_at(struct module *module, uintptr_t address);

/* The loaded segment that holds the address, or NULL. */
const Elf64_Phdr *module_segment_at(const struct module *module, uintptr_t address);

/* The start of its file, as loaded: the headers and the build ID. Returns the size. */
size_t module_head(const struct module *module, const void **head);

/* Differs between files, and between places where one is loaded. */
uint64_t module_identity(const struct module *module);

/* The last part of its path. */
const char *module_name(const struct module *module);
