/*
 * The host's limit on open files. We use at most a quarter of it; beyond that we raise the soft
 * limit by what we take. Safe from any thread.
 */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

/*
 * Makes room for us to hold `count` descriptors. Returns the lowest number that they may have, or
 * -1 if there is no room.
 */
int allowance_reserve(unsigned count);

/* Adds one more number, for when the host itself uses the high ones. False at the hard limit. */
bool allowance_extend(void);

/* What the soft limit would be without us, given what it is. */
rlim_t allowance_of_host(rlim_t soft_limit);

/*
 * Puts the host's own limit back for a program about to be started. What we hold beyond it stays
 * open, and the next descriptor that needs the room raises it again. A vfork child may call it.
 */
void allowance_lower(void);

/* A forked child holds none of our descriptors, so it gets the host's own limit. */
void allowance_restart_in_child(void);
