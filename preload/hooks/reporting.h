/*
 * Assembles and delivers the process's reports, one at a time and the last one once. Safe in signal
 * handlers and on the smallest stacks.
 */
#pragma once

#include "output/run.h"

/* Both arguments must stay valid. */
void reporting_start(const struct run *run, const char *const *command);

/*
 * Whether the caller is the measured process. It is not in a child of vfork or of a raw clone,
 * where the functions below do nothing.
 */
bool reporting_is_on(void);

/* Makes a forked child the measured process. */
void reporting_restart_in_child(void);

/* A report so far. False if none was written. */
bool reporting_running(void);

/* Waits if a fatal signal is being reported: without us it would have ended the process by now. */
void reporting_yield_to_death(void);

/* The last report. If a fatal signal has arrived, these wait for it to end the process. */
void reporting_exit(int status);
void reporting_death(int signal);

/* The report before an exec. If it returns true and the exec fails, say so. */
bool reporting_exec(void);
void reporting_exec_failed(void);

/* The process lives on after reporting_exit, so that was not its last report after all. */
void reporting_exit_failed(void);
