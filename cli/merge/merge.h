/*
 * Many reports as one. A run's processes and a job's ranks are summed; separate runs are repeats,
 * and the result is their mean.
 *
 *     struct merge *merge = merge_new();
 *     merge_add(merge, path);                           // any number of times
 *     struct merged *merged = merge_finish(merge);
 *     if (merged)
 *         merged_write(merged, &options);               // show/show.h
 *
 * A function that fails has said why on standard error. Memory lasts until the command ends.
 */
#pragma once

#include "merge/image.h"
#include "merge/spread.h"

struct merged {
    /* For several processes, `process` is the first one's, with the times of them all. */
    struct report report;
    size_t run_count;
    struct image *images;
    /* Rows like threads, one for each program: `thread_count` is how many processes ended as it. */
    struct report_thread *programs;
    struct spread ranks;   /* over the ranks of every run; empty outside MPI */
    struct spread repeats; /* over the runs */
    /* For each event: some of a run's processes did not count it, so its sum is too low. */
    bool *is_partial;
    size_t cut_count; /* reports that were cut short and left out */
    struct merge *merge;
};

struct merge *merge_new(void);

/*
 * Notes the reports of a JSON or JSON Lines file, or of all such files in a folder; "-" is standard
 * input. They are read again by merge_finish. After a failure, other files can still be added.
 */
bool merge_add(struct merge *merge, const char *path);

/* Adds a warning to the result. */
void merge_warn(struct merge *merge, const char *format, ...) PRINTF_LIKE(2, 3);

/* How many images have been added. */
size_t merge_image_count(const struct merge *merge);

/*
 * NULL if there is no report or one is damaged. Runs may count different events: each event's
 * figures are then the mean of the runs that counted it.
 */
struct merged *merge_finish(struct merge *merge);

/* All of the above; NULL if any file fails. */
struct merged *merge_files(char *const *paths, size_t count);
