/* What the formats share: working memory, the metrics of each row, and the words for enums. */
#pragma once

#include "report/report.h"

/* Once memory has run out, `out` has an error and sends nothing more. */
struct writer {
    struct out *out;
    struct arena *scratch;
    const struct report *report;
    bool one_line;   /* JSON without line breaks */
    bool is_terse;   /* JSON with null for a thread's regions where they are the report's */
    bool unabridged; /* text with no row left out and no name cut */
    bool colour;
    size_t width; /* of text; 0 for the usual one */
    /* The rest is private. */
    double *values, *exact_values;
    struct metric_inputs inputs;
    const char **path;
    size_t path_capacity;
    struct histogram_bin *bins;
};

extern const struct event_label wall_label;
extern const char *const ending_names[ENDED_RUNNING + 1];
extern const char *const source_names[SOURCE_RUSAGE + 1];
extern const char *const scope_names[SCOPE_KERNEL + 1];

/* False without memory. */
bool writer_start(struct writer *writer, struct out *out, struct arena *scratch,
                  const struct report *report);

/* Zeroed working memory, or NULL. */
void *writer_alloc(struct writer *writer, size_t size);

/* Choose the row that writer_metric speaks of: a process's or thread's counts, or a region. */
void writer_select_counts(struct writer *writer, const struct count *counts, uint64_t wall_ns);
void writer_select_region(struct writer *writer, const struct report_region *region);

/* NAN if it is not known. */
double writer_metric(const struct writer *writer, size_t metric);

/* Whether a known metric rests on a count that is an estimate. */
bool writer_metric_is_estimate(const struct writer *writer, size_t metric);

/* The `depth + 1` names from the top down to the region, until the next call. Or NULL. */
const char *const *writer_path(struct writer *writer, const struct report_region *region);

/* What describes single calls. The bins are in rising order, and last until the next call. */
struct distribution {
    bool is_known, has_percentiles;
    uint64_t p50, p99;
    const struct histogram_bin *bins;
    size_t bin_count;
};

struct distribution writer_distribution(struct writer *writer, const struct stats *stats);

/* Whether the count is known, and scaled up from part of the time. */
bool count_is_estimate(const struct count *count);

/* A finite number with at least six significant digits, however small. */
void write_real(struct out *out, double value);

/* The running share, to six decimals. An estimate's is never rounded to 0 or 1. */
void write_running_share(struct out *out, const struct count *count);

/* The last part of the command's first word. */
const char *program_name(const struct report_process *process);
