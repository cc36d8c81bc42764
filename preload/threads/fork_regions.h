/* The names of the regions open at a fork. A child cannot look: its copy of the thread is wiped. */
#pragma once

/* In the child: begins what threads_before_fork noted on this thread. */
void fork_regions_reopen(void (*reopen)(const char *name));

/* Frees the calling thread's notes. */
void fork_regions_release(void);
