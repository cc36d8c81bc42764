/* Runs the program once under measurement, and adds what it reported to the result. */
#pragma once

#include "events/plan.h"
#include "merge/merge.h"
#include "run/launch.h"
#include "run/program.h"
#include "run/workspace.h"

struct job {
    char *const *command;
    struct program program; /* with an obstacle, it is counted from outside */
    struct workspace workspace;
    struct settings settings;
    struct arena arena;
    struct merge *merge;
    uint64_t unreported_cpu_ns; /* of processes that left no report, in all runs */
};

/* `events` replaces the setting unless it is NULL. False after a message. */
bool job_run(struct job *job, const char *events, struct outcome *outcome);

/* What this machine can count of `events`, or of the setting if that is NULL. */
const struct plan *job_plan(struct job *job, const char *events);
