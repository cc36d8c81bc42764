/* One thread's row of a report, from its counters and regions as they are now. */
#pragma once

#include "report/report.h"
#include "threads/thread.h"

/* Working space for making rows. */
struct row_maker {
    struct totals totals;
    char *proc_buffer; /* NULL until another thread's files are needed */
    int64_t *pending, *total, *self;
};

/* False without memory. */
bool row_maker_init(struct row_maker *maker, struct arena *arena);

/* A row with nothing but room for its counts, or NULL. */
struct report_thread *row_new(struct arena *arena);

/*
 * Fills a new row. Another thread may be in a marker meanwhile: that does no harm, but the caller
 * must notice by its sequence and throw the row away. NULL without memory.
 */
struct report_thread *row_of_thread(struct row_maker *maker, struct arena *arena,
                                    struct thread *thread);

/* The same for a live thread that was never counted, from the kernel's accounting alone. */
struct report_thread *row_of_stranger(struct row_maker *maker, struct arena *arena, pid_t tid);

/* Adds all but the name and tid. */
void row_add(struct report_thread *into, struct arena *arena, const struct report_thread *from);
