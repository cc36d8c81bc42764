/* The kernel's own per-thread accounting, which needs no permission and no descriptor. */
#pragma once

#include "events/plan.h"

#include <sys/types.h>

struct accounting {
    uint64_t minor_faults, major_faults, switches;
};

/* The calling thread's, by getrusage. */
bool accounting_read_self(struct accounting *accounting);

/* Any live thread's in this process, through /proc. `buffer` has ACCOUNTING_BUFFER_SIZE bytes. */
enum { ACCOUNTING_BUFFER_SIZE = 16 << 10 };
bool accounting_read_thread(struct accounting *accounting, pid_t tid, char *buffer);

/* Whether accounting has that kind of count at all. */
static inline bool accounting_has(enum event_kind kind)
{
    return kind != EVENT_MIGRATIONS;
}

uint64_t accounting_value(const struct accounting *accounting, enum event_kind kind);

/* A live thread's CPU time, exact at any moment, unlike rusage's; 0 if it has ended. */
uint64_t accounting_cpu_ns(pid_t tid);
