/* What the programs that have their functions hooked share. */
#pragma once

#include "../../unit/check.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Really called, under its own name. */
#ifdef __clang__
#define SUBJECT __attribute__((noinline, used))
#else
#define SUBJECT __attribute__((noipa, used))
#endif

/* Keeps a call from being dropped, or turned into a jump. */
#define KEEP() __asm__ volatile("" ::: "memory")

/* Defines a function in assembly. */
#define FUNCTION(name, code)                                                                     \
    long name(long);                                                                             \
    __asm__(".text\n.p2align 4\n.globl " #name "\n.type " #name ", %function\n" #name ":\n" code \
            "\n.size " #name ", . - " #name)

static inline void cause_faults(int count)
{
    size_t page = getpagesize();
    char *memory = (char *)mmap(NULL, count * page, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (int i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}
