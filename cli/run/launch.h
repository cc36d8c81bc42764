/* Starts a program and waits for it, so that it cannot tell that we stand in between. */
#pragma once

#include "report/report.h"

#include <stdnoreturn.h>
#include <sys/resource.h>

/* As env and timeout have them, apart from the statuses that programs use. */
enum { EXIT_RUN_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

struct outcome {
    int pid;
    int wait_status;
    uint64_t wall_ns;
    struct rusage usage; /* of the program and the descendants that were waited for */
    bool interrupted;    /* we were asked to end while it ran */
    bool left_processes; /* some of its descendants are still running */
};

/*
 * Runs `command` with our streams, and with `variables` (name, value, ..., NULL) added to our
 * environment. Signals that are sent to us go to it; from the first call on, none of those ends us.
 * If it cannot be started, says why and returns false, with the status that a shell would give.
 */
bool launch(struct outcome *outcome, char *const *command, const char *const *variables);

uint64_t outcome_cpu_ns(const struct outcome *outcome);

/* Sets `ended` and `status`. */
void outcome_describe_ending(const struct outcome *outcome, struct report_process *process);

/* Ends this process as the program ended: with its status, or by its signal. */
noreturn void outcome_exit(const struct outcome *outcome);
