/*
 * Death by a signal. Our handlers stand in for the default action, and the hooks show the host what
 * it set itself.
 */
#pragma once

/* Installs the handlers, and a stack on which the calling thread can report its own overflow. */
void signals_watch(void);

/* Frees the lock, which another thread may have held. */
void signals_restart_in_child(void);
