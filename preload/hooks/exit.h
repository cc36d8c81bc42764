/* The ways in which a process exits. */
#pragma once

/* Arranges for a report after the host's own exit handlers and destructors. */
void exit_watch(void);
