/* What outlives the libraries that it came from: regions' names, and what could not be hooked. */
#pragma once

#include "events/plan.h"

/* One thread at a time may call these two. Each keeps one copy, however often it is given it. */
const char *ledger_keep(const char *text);
void ledger_drop(const char *name, const char *reason);

/* The dropped functions, newest first. Safe from any thread, and in a signal handler. */
const struct dropped *ledger_dropped(void);
