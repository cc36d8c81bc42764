/* See arch/cpu.h. */
#pragma once

#include <cpuid.h>

enum { CPU_USER_READ_CONFIG1 = 0 };

ALWAYS_INLINE uint64_t cpu_ticks(void)
{
    uint64_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high)::"memory");
    return high << 32 | low;
}

static inline bool cpu_ticks_are_steady(void)
{
    unsigned a, b, c, d;
    return __get_cpuid(0x80000007, &a, &b, &c, &d) && d & 1 << 8; /* "invariant TSC" */
}

/* rdpmc waits for nothing: unfenced, it would miss a varying number of instructions in flight. */
ALWAYS_INLINE uint64_t cpu_counter(uint32_t index)
{
    uint64_t low = 0, high = 0;
    __asm__ volatile("lfence\n"
                     "sub $1, %%ecx\n"
                     "jc 1f\n"
                     "rdpmc\n"
                     "1:"
                     : "+a"(low), "+d"(high), "+c"(index)
                     :
                     : "cc", "memory");
    return high << 32 | low;
}

/* Intel's top-down events share one register of packed fractions, which only the kernel decodes. */
static inline bool cpu_counter_is_plain(uint32_t index)
{
    return !(index & 1 << 29);
}

ALWAYS_INLINE void cpu_fence(void)
{
    __asm__ volatile("lfence" ::: "memory");
}

ALWAYS_INLINE void cpu_order_stores(void)
{
    COMPILER_BARRIER();
}

ALWAYS_INLINE void cpu_order_loads(void)
{
    COMPILER_BARRIER();
}

ALWAYS_INLINE uint64_t cpu_load_word(const char *address)
{
    uint64_t word;
    __asm__("movq %1, %0" : "=r"(word) : "m"(*(const char(*)[8])address));
    return word;
}

ALWAYS_INLINE void *cpu_copy(const void *pointer)
{
    void *copy;
    __asm__ volatile("mov %1, %0" : "=r"(copy) : "r"(pointer));
    return copy;
}
