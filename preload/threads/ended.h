/* The rows of threads that have ended, in bounded memory: past an allowance they fold by name. */
#pragma once

#include "threads/row.h"

struct ended {
    struct row_maker maker;
    struct arena arena, scratch;
    struct report_thread *own_rows, **own_rows_end; /* these never change again */
    struct report_thread *folded_rows;
    size_t own_row_count;
    struct table folded_by_name;
};

/* False without memory. */
bool ended_init(struct ended *ended, struct arena *arena);

/* Call on the thread itself, as the last thing before its counters close. */
void ended_add(struct ended *ended, struct thread *thread, bool is_main);

/* Appends copies of the rows at `end`, and returns the list's new end. */
struct report_thread **ended_copy_rows(const struct ended *ended, struct arena *arena,
                                       struct report_thread **end);
