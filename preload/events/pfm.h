/* Vendors' event names, from libpfm4. It is loaded by the first call and then stays. */
#pragma once

#include "events/machine.h"

/* Encodes `name` into `attr`. False if libpfm4 has no such event; else `*problem` may be set. */
bool pfm_resolve(struct machine *machine, const char *name, struct perf_event_attr *attr,
                 struct event_label *label, const char **problem);

/* Why libpfm4 has no names for this CPU, or NULL. */
const char *pfm_obstacle(struct machine *machine);

typedef void pfm_visitor(void *context, const char *name, const char *description);

/* Calls `visit` with each EVENT or EVENT:MASK of this CPU's core PMUs. */
void pfm_visit_events(struct machine *machine, pfm_visitor *visit, void *context);
