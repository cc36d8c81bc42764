/* The tidy CSV of docs/report.md, in parts, so that the command can add rows to a merged report. */
#pragma once

#include "report/writer.h"

/* What some rows are about. */
struct csv_subject {
    const char *level;
    const struct report_process *process;
    const struct report_thread *thread; /* or NULL */
    const struct report_region *region; /* or NULL */
    bool
        is_spread; /* its samples are ranks or runs, not calls: there is no self and no histogram */
    /* The rest is private. */
    const char *prepared;
    size_t prepared_size;
};

/* The heading and every row of the report. */
void csv_write(struct writer *writer);

/* A row for the wall time, for each event and for each metric. */
void csv_write_counts(struct writer *writer, const struct csv_subject *subject,
                      const struct count *counts, uint64_t wall_ns);

/* A row for the wall time and for each event of `figures`, which need not be the subject's region.
 */
void csv_write_stats(struct writer *writer, const struct csv_subject *subject,
                     const struct report_region *figures);
