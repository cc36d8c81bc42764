/*
 * The host's limit on open files. We use at most a quarter of it; beyond that we raise the soft
 * limit by what we take. Safe from any thread.
 */
#pragma once

#include <stdbool.h>

/*
 * Makes room for us to hold `count` descriptors. Returns the lowest number that they may have, or
 * -1 if there is no room.
 */
int allowance_reserve(unsigned count);

/* Adds one more number, for when the host itself uses the high ones. False at the hard limit. */
bool allowance_extend(void);

/*
 * Puts the host's own limit back for a program about to be started; true if that changed it. Writes
 * no memory, so a vfork child may call it.
 */
bool allowance_lower(void);

/* Undoes allowance_lower, given its result. */
void allowance_raise_again(bool was_lowered);

/* A forked child holds none of our descriptors, so it gets the host's own limit. */
void allowance_restart_in_child(void);
