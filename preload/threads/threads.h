/* The process's threads: each one's counters and regions, from its start into the report. */
#pragma once

#include "report/report.h"

/* Starts an empty list of threads and counts the calling one. Both arguments must stay valid. */
void threads_start(const struct plan *plan, const struct settings *settings);

/*
 * Fills in the events, metrics, counts, regions, threads, marker cost and the process's wall and
 * CPU times. Stops nothing: it can be called again. Safe in a signal handler, and while other
 * threads run markers. `is_final` makes a region that is still open worth a warning.
 */
void threads_snapshot(struct report *report, struct arena *arena, bool is_final);

/* For a thread of the library's own: it gets no row, and its CPU time is not the program's.
 * Before threads_start, it lasts only until then. */
void threads_leave_out_self(void);

/* Around a fork, so that the child can go on inside the calling thread's regions. */
void threads_before_fork(void);
void threads_after_fork_in_parent(void);

/*
 * Forgets the parent's threads without touching their counters, and counts the calling thread from
 * zero. Close the inherited descriptors first. `replay` is to pause or resume the thread as
 * told, then begin `name` unless it is NULL.
 */
void threads_restart_in_child(void (*replay)(bool is_paused, const char *name));

/*
 * Brackets the library's own work on a host thread. What happens in between is charged to no
 * region, and markers and hooked functions are ignored. Pass the first one's result to the second.
 */
bool threads_own_work_begin(void);
void threads_own_work_end(bool began);
