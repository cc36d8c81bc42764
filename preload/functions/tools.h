/*
 * The libraries that read programs: libelf, a demangler and a disassembler. They are loaded into a
 * namespace of their own, with their own libc. So the host still gets its own zlib and libstdc++,
 * and neither its allocator nor our hooks see them work.
 */
#pragma once

#include "base/arena.h"

#include <dlfcn.h>
#include <gelf.h>

#define TOOLS_LIBELF(X) \
    X(elf_begin)        \
    X(elf_end)          \
    X(elf_rawfile) X(elf_nextscn) X(elf64_getshdr) X(elf_getdata) X(elf_strptr) X(elf_getshdrstrndx)

#define TOOLS_POINTER(function) __typeof__(function) *function;
extern struct libelf {
    TOOLS_LIBELF(TOOLS_POINTER)
} libelf;

/* Fills in `libelf`. Returns NULL, or why functions cannot be hooked. */
const char *tools_load(struct arena *arena);

/* Loads one more library. If it gives NULL, tools_failure says why and what to install. */
void *tools_open(const char *file);
const char *tools_failure(struct arena *arena, const char *product, const char *package);
#define TOOL(library, function) ((__typeof__(function) *)dlsym(library, #function))

/*
 * False if the symbol is no C++ name, or what it stands for does not fit. The first C++ name loads
 * the demangler, which takes the dynamic linker's lock: where that is unsafe, load it beforehand.
 */
bool tools_demangle(const char *symbol, char *text, size_t size);
void tools_load_demangler(void);
