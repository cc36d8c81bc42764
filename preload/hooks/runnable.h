/*
 * Whether an exec can succeed. A report on standard error cannot be taken back, and shells try each
 * folder of PATH in turn, so an exec that is bound to fail gets none. In doubt, these say yes.
 */
#pragma once

#include <stdbool.h>

/* The arguments are execveat's. */
bool runnable_at(int folder, const char *path, int flags);

/* For execvp, which searches PATH and gives a file of unknown format to the shell. */
bool runnable_from_path(const char *name);
