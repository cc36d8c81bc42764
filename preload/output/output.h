/* Where a report goes. One thread at a time, with signals blocked. */
#pragma once

#include "output/run.h"
#include "report/report.h"

/* Sends it where the settings say; failing that, to standard error with the reason. */
void output_deliver(const struct report *report, struct arena *scratch,
                    const struct settings *settings, const struct run *run);

/*
 * Removes the file written for an exec that has failed. True if it had taken the place of an
 * earlier report, which should then be written again.
 */
bool output_withdraw_exec(void);

/* Forgets the parent's file. */
void output_restart_in_child(void);
