/* Everything that a thread has counted so far, read by the kernel on any thread's behalf. */
#pragma once

#include "counters/counters.h"

struct totals {
    uint64_t *values;          /* by channel, unscaled; CPU time in ns */
    bool *known;               /* by channel */
    struct group_times *times; /* by group */
    uint64_t cpu_ns;           /* by the kernel's accounting, whatever the events are */
    uint64_t *buffer;
};

/* False without memory. */
bool totals_init(struct totals *totals, struct arena *arena);

/* `proc_buffer` is NULL for the calling thread, else as accounting_read_thread needs it. */
void totals_read(struct totals *totals, struct counters *counters, char *proc_buffer);

/* Adds `sign` (1 or -1) times `other`, to take paused stretches out. */
void totals_add(struct totals *totals, const struct totals *other, int sign);
