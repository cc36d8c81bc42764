/* The process's life: its place in the run, and the start of all that reports on it. */
#pragma once

#include "output/run.h"

/* Valid once life_is_measured has been called. */
extern struct run life_run;

/*
 * Joins the run, and says whether PMC_ONLY lets this program be measured. Call it once, after the
 * settings are loaded: a silent process still passes the run on to its descendants.
 */
bool life_is_measured(void);

/* Arranges for a report at each ending and interval. Call it last in start-up. */
void life_start(void);
