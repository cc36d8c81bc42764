/* Tracepoints, by their names in tracefs: sched:sched_switch. */
#pragma once

#include "events/candidate.h"

/* False if tracefs has no such name or is out of reach. */
bool tracepoint_resolve(struct candidate *candidate);

/* Why no tracepoint can be looked up, with the remedy; or NULL. */
const char *tracepoint_obstacle(void);

/* Calls `visit` with each tracepoint that matches a pattern such as sched:* or *:*. */
void tracepoint_visit(const char *pattern, void (*visit)(void *context, const char *name),
                      void *context);
