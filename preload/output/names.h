/* The names of a run's report files. All results are in `arena`. */
#pragma once

#include "output/run.h"
#include "report/report.h"

/* PMC_OUTPUT with its % fields filled in, from the run's folder. */
const char *name_expand(struct arena *arena, const char *pattern, const struct run *run,
                        const struct report_process *process);

/*
 * The name that this report should have, given the expanded one: that itself for the leader's last
 * image, and otherwise with what the pattern lacks to set it apart, as in "out.rank2.4711.json".
 */
const char *name_for_report(struct arena *arena, const char *pattern, const char *expanded,
                            const struct report_process *process);

/* The number in "/dev/fd/3", "/dev/stdout" and the like, or -1. */
int name_as_descriptor(const char *path);

/* `path` with `label` before its ending. */
const char *name_with_label(struct arena *arena, const char *path, const char *label);
