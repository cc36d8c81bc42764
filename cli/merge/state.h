/* What the steps of a merge share: index.c notes the reports, jobs.c groups them, sum.c adds them.
 */
#pragma once

#include "merge/merge.h"
#include "read/parse.h"

/* One of an image's reports. */
struct record {
    struct document document; /* without its text */
    const struct event_map *map;
    uint64_t sequence;
    struct report_process process;
    struct record *earlier;
};

/* An image; or a merged report; or an image that a merged report lists, which has no figures. */
struct entry {
    struct image image;
    struct record *record; /* the one that stands for it, then the others; NULL if only listed */
    size_t record_count;
    const char *listed_in; /* the merged report's file */
    size_t run_count;      /* of a merged report; else 0 */
    bool is_in_repeats;    /* listed by a merged report of several runs */
    size_t position, job;
};

/* Every input's events and metrics. An event that has two scopes gets a slot for each. */
struct event_union {
    struct event_label *events;
    const char **written_names; /* as in the files */
    size_t event_count;
    struct metric *metrics;
    size_t metric_count;
    struct table maps_by_text;
};

struct notes {
    const char **warnings;
    size_t warning_count;
    struct dropped *dropped, *last_dropped;
    struct table known;
};

struct merge {
    struct arena arena;
    struct entry **entries;
    size_t entry_count, cut_count;
    struct table entries_by_image;
    struct event_union all;
    struct notes notes;
};

const char *merge_copy_text(struct merge *merge, const char *text);

/* events.c: where the document's events go. NULL after a mistake. */
const struct event_map *union_map(struct merge *merge, struct cursor *cursor,
                                  const struct document *document);

/* events.c: gives the report all events, and the metrics compiled for them. */
void union_finish(struct merge *merge, struct report *report);

/* notes.c: takes over what is new. `source` goes in front of the warnings, unless it is NULL. */
void notes_add(struct merge *merge, const struct report *from, const char *source);
void notes_finish(struct merge *merge, struct report *report);

/* jobs.c: gives each entry its job, and sorts them by job and rank. False after a message. */
bool jobs_assign(struct merge *merge);

/* jobs.c: the last image of the process that started first; NULL if all are only listed. */
const struct image *jobs_leader(struct entry *const *entries, size_t count);

/* jobs.c: from the first start to the last end; across hosts, whose clocks differ, the longest. */
uint64_t jobs_wall_ns(struct entry *const *entries, size_t count);

/* mean.c: divides the sums by the number of runs that `repeats` has for each; and undoes that. */
void mean_from_sum(struct merged *merged);
void mean_to_sum(struct merged *merged);

/* index.c: reads the record into the arena, with the merge's events. False after a message. */
bool record_load(const struct merge *merge, const struct record *record, struct arena *arena,
                 struct merged *loaded);
