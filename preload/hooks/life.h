/* The process's life: its place in the run, its reports, and its forks. */
#pragma once

#include <stdbool.h>

/*
 * Joins the run, and says whether PMC_ONLY lets this program be measured. Call it once, after the
 * settings are loaded: a silent process still passes the run on to its descendants.
 */
bool life_is_measured(void);

/* Arranges for a report at each ending and interval. */
void life_start(void);

/* Writes a report of the process so far. False if it is not measured, or is ending. */
bool life_report_now(void);
