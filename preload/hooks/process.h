/* The library's start-up, and what it leaves for the other hooks. */
#pragma once

#include "events/plan.h"

struct process {
    struct arena arena; /* for start-up only */
    struct settings settings;
    struct plan plan;
    uint64_t setup_cpu_ns; /* 0 in a forked child */
};

/* Valid once process_start has returned true. */
extern struct process process;

/*
 * Starts the library if that has not happened yet: other constructors run before ours, so any
 * entry point can come first. False if this process is not measured, and during start-up itself.
 */
bool process_start(void);
