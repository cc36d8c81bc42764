/* From an event's name to the attributes that select it. */
#pragma once

#include "events/candidate.h"
#include "events/machine.h"

/* Fills in all that follows from `base` and `modifiers`, or the problem. False if it is unknown. */
bool resolve_event(struct machine *machine, struct candidate *candidate);
