/*
 * The run's *outlet*: the standard error that its first process started with, or the descriptor
 * that PMC_OUTPUT names. It is reached wherever this process's own of that number has gone.
 */
#pragma once

#include "output/run.h"

/* Keeps a copy, as many programs close theirs before they exit. Its owner notes it in `run`. */
void outlet_keep(struct run *run);

/* Gives up the copy, which would keep a pipe open after a daemon has detached. */
void outlet_let_go(void);

/* Forgets the copy, which a forked child closes with all our other descriptors. */
void outlet_restart_in_child(void);

/* A descriptor for it, or -1 if it is out of reach. Close it afterwards if `*is_new`. */
int outlet_reach(const struct run *run, bool *is_new);
