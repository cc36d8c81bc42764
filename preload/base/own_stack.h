/* A stack of our own, for work that the host's may be too small for. */
#pragma once

/* One thread at a time, with signals blocked: a host's handler must not find itself there. */
void own_stack_call(void (*function)(void *), void *argument);
