/* Forks: a child counts from zero, and holds nothing of its parent's. */
#pragma once

#include <stdbool.h>

/*
 * For a marker that runs during a fork. In a child, libc's own code and older handlers come before
 * ours, so this gets the child ready. False if that is under way: the marker is to be ignored.
 */
bool fork_settle(void);

/* Registers the handlers. Also for a process that is not measured. */
void fork_watch(void);
