/* A merged report in each format. The writer's report is the merged one's. */
#pragma once

#include "merge/merge.h"
#include "report/writer.h"

void show_text(struct writer *writer, const struct merged *merged);
void show_json(struct writer *writer, const struct merged *merged);
void show_csv(struct writer *writer, const struct merged *merged);
void show_html(struct writer *writer, const struct merged *merged);

/* Whether it says more than one process's own report. */
static inline bool merged_has_many(const struct merged *merged)
{
    return merged->run_count > 1 || (merged->images && merged->images->next);
}

static inline bool merged_has_ranks(const struct merged *merged)
{
    return spread_size(&merged->ranks) > merged->run_count;
}

/* "mean of 5 runs, 4 ranks, 9 processes, exit status 0" */
const char *merged_summary(struct writer *writer, const struct merged *merged);
