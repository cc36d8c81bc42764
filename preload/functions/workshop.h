/* Reading files and making code on a host's thread. */
#pragma once

#include <stdbool.h>

/* False when memory has run out. From here on, a fork waits for the work under way. */
bool workshop_start(void);

/* Runs the work alone and on a large stack. It keeps errno, and no region is charged. */
void workshop_run(void (*work)(void *context), void *context);
