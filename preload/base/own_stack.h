/* A stack of our own, for work that the host's may be too small for. */
#pragma once

#include <stddef.h>

/* One thread at a time, with signals blocked: a host's handler must not find itself there. */
void own_stack_call(void (*function)(void *), void *argument);

/* The same on the caller's memory, for work that takes turns under another lock. */
void own_stack_call_on(char *stack, size_t size, void (*function)(void *), void *argument);
