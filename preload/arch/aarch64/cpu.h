/* See arch/cpu.h. */
#pragma once

/* The "rdpmc" bit alone. Asking for a 64-bit counter as well loses 2^32 at the wrap on some. */
enum { CPU_USER_READ_CONFIG1 = 2 };

ALWAYS_INLINE uint64_t cpu_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
    return ticks;
}

static inline bool cpu_ticks_are_steady(void)
{
    return true;
}

/* Where branch targets are checked, each entry of the table below needs a landing pad. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define CPU_ENTRY(instruction) "bti j\n" instruction "\nb 2f\nnop\n"
#define CPU_ENTRY_SHIFT "4"
#else
#define CPU_ENTRY(instruction) instruction "\nb 2f\n"
#define CPU_ENTRY_SHIFT "3"
#endif

/* A register's name is part of the instruction, so this jumps into a table. Every entry has the
 * same length, which keeps a marker's own count constant whichever counter an event gets. */
ALWAYS_INLINE uint64_t cpu_counter(uint32_t index)
{
    uint64_t value;
    /* clang-format off */
    __asm__ volatile(
        "adr %0, 1f\n"
        "add %0, %0, %w1, uxtw " CPU_ENTRY_SHIFT "\n"
        "br %0\n"
        "1:\n"
        CPU_ENTRY("mov %0, 0")
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
        CPU_ENTRY("mrs %0, pmevcntr\\n\\()_el0")
        ".endr\n"
        CPU_ENTRY("mrs %0, pmccntr_el0")
        CPU_ENTRY("mrs %0, s3_3_c9_c4_0") /* pmicntr_el0, Armv9.4's instruction counter */
        "2:\n"
        : "=&r"(value) : "r"(index) : "memory");
    /* clang-format on */
    return value;
}

static inline bool cpu_counter_is_plain(uint32_t index)
{
    (void)index;
    return true;
}

ALWAYS_INLINE void cpu_fence(void)
{
    __asm__ volatile("isb" ::: "memory");
}

ALWAYS_INLINE void cpu_order_stores(void)
{
    __asm__ volatile("dmb ishst" ::: "memory");
}

ALWAYS_INLINE void cpu_order_loads(void)
{
    __asm__ volatile("dmb ishld" ::: "memory");
}

ALWAYS_INLINE uint64_t cpu_load_word(const char *address)
{
    uint64_t word;
    __asm__("ldr %0, %1" : "=r"(word) : "m"(*(const char(*)[8])address));
    return word;
}

ALWAYS_INLINE void *cpu_copy(const void *pointer)
{
    void *copy;
    __asm__ volatile("mov %0, %1" : "=r"(copy) : "r"(pointer));
    return copy;
}
