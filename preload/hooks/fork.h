/* Forks: a child counts from zero, and holds nothing of its parent's. */
#pragma once

/* Registers the handlers. Also for a process that is not measured. */
void fork_watch(void);
