/* The run's standard error, wherever this process's own has gone. */
#pragma once

#include "output/run.h"

/* Keeps a copy, as many programs close theirs before they exit. Its owner notes it in `run`. */
void standard_error_keep(struct run *run);

/* Gives up the copy, which would keep a pipe open after a daemon has detached. */
void standard_error_let_go(void);

/* Forgets the copy, which a forked child closes with all our other descriptors. */
void standard_error_restart_in_child(void);

/* A descriptor for it, or -1 if it is out of reach. Close it afterwards if `*is_new`. */
int standard_error_reach(const struct run *run, bool *is_new);
