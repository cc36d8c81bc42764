/*
 * OpenMP's parallel constructs as regions. A compiler turns each into a function, its body, which
 * the runtime has every worker call. These taps hand the runtime a stub of the thunk instead.
 */
#pragma once

#include "functions/calls.h"

call_tap openmp_tap_gomp; /* for GOMP_parallel and its relatives */
call_tap openmp_tap_kmpc; /* for __kmpc_fork_call */

/* Call it in the workshop when a library has been loaded, perhaps in another's place. */
void openmp_note_load(void);

/* Whether any parallel construct has run. */
bool openmp_was_used(void);
