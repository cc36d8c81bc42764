/* Asks the kernel what it will really count, by opening events on the calling thread. */
#pragma once

#include "events/candidate.h"
#include "events/machine.h"

enum { MAX_GROUP_SIZE = 32 };

/* Settles the source and scope of a resolved candidate, or its problem. */
void probe_event(struct machine *machine, struct candidate *candidate, enum source_choice choice);

/* Whether these probed events, all of one PMU and the same core types, open and run together. */
bool probe_group(struct machine *machine, struct candidate *const *members, size_t count);

/* Why no hardware event at all can be counted, with the remedy; NULL if some can. */
const char *probe_hardware_obstacle(struct machine *machine);

/* Closes the descriptors that `machine->probes` holds. */
void probes_close(struct probes *probes);

#define KERNEL_COUNTING_REMEDY "`sudo sysctl kernel.perf_event_paranoid=1`"
