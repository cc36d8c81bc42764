/* Regions in an unmodified program: functions by name, and OpenMP's parallel constructs. */
#pragma once

#include "events/plan.h"
#include "functions/calls.h"

/* Has functions_start hook these too. */
void functions_want(struct taps *taps);

/*
 * Hooks what the settings ask for, now and in every library loaded later. Returns a function that
 * makes one empty hooked call, or NULL if there will be none. May use malloc.
 */
typedef void function_probe(void);
function_probe *functions_start(const struct settings *settings, struct arena *arena,
                                struct region_markers markers);

/* What has not been measured so far and why, followed by `rest`. Safe in a signal handler. */
const struct dropped *functions_dropped(struct arena *arena, const struct dropped *rest);
