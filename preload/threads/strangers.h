/* Live threads that the library never saw start: glibc's own helpers, raw clones, RTLD_DEEPBIND. */
#pragma once

#include "threads/row.h"

/* Less may be a thread that is just starting or has just ended, and is counted elsewhere. */
enum { STRANGER_WORTH_A_ROW_NS = 2000000 };

/* Appends a row at `end` for each thread in /proc that has none among `rows`, but for `own_tid`. */
void strangers_add_rows(struct row_maker *maker, struct arena *arena,
                        const struct report_thread *rows, struct report_thread **end,
                        pid_t own_tid);
