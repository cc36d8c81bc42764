/*
 * Hardware counters read in user space. A pass over them always runs the same instructions, with no
 * retry inside it, so that its own count is a constant which can be taken out exactly.
 */
#pragma once

#include "arch/cpu.h"
#include "counters/perf.h"

struct user_counter {
    perf_page *page;
    uint64_t unused_bits; /* of the register's 64 */
    uint64_t offset;      /* these two as the last read found them in the page */
    uint32_t index;
};

ALWAYS_INLINE uint64_t user_counter_read(struct user_counter *counter, perf_page *page,
                                         uint64_t unused_bits)
{
    uint32_t index = page->index;
    uint64_t offset = page->offset;
    counter->index = index;
    counter->offset = offset;
    return offset + (uint64_t)((int64_t)(cpu_counter(index) << unused_bits) >> unused_bits);
}

/*
 * Reads at least one counter into `counts`. Returns the sum of the pages' locks, each taken after
 * its read. Unless that is a sum already known from before the pass, user_counters_repair is due.
 */
ALWAYS_INLINE uint32_t user_counters_read(struct user_counter *counter,
                                          const struct user_counter *end, uint64_t *counts)
{
    uint32_t locks = 0;
    do {
        perf_page *page = counter->page;
        *counts++ = user_counter_read(counter, page, counter->unused_bits);
        locks += page->lock;
    } while (++counter != end);
    return locks;
}

/*
 * Reads again those that the kernel has moved or reloaded since. A mere context switch does
 * neither, so a count survives one in mid-read, and stays that of the marker's first instructions.
 */
static inline void user_counters_repair(struct user_counter *counter,
                                        const struct user_counter *end, uint64_t *counts)
{
    for (; counter != end; counter++, counts++) {
        perf_page *page = counter->page;
        while (page->index != counter->index || (uint64_t)page->offset != counter->offset)
            *counts = user_counter_read(counter, page, counter->unused_bits);
    }
}
