/*
 * Which entries are summed. A job is one run; or several whose processes all have ranks, and no
 * rank twice: that is how ranks look whose launcher gave them nothing in common.
 */
#include "cli.h"
#include "merge/state.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Neighbours in the sorted entries. */
struct group {
    struct entry **entries;
    size_t count;
};

/* The number of runs so far that had this rank. */
struct rank_use {
    int rank;
    size_t count;
};

static int by_start(const struct entry *a, const struct entry *b)
{
    return COMPARE(a->image.process.start_ns, b->image.process.start_ns)
               ?: COMPARE(a->position, b->position);
}

static int by_run(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    return strcmp(a->image.run, b->image.run) ?: by_start(a, b);
}

static int by_job_and_rank(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    return COMPARE(a->job, b->job)
               ?: COMPARE(a->image.process.rank, b->image.process.rank) ?: by_start(a, b);
}

static int by_first_start(const void *a, const void *b)
{
    return by_start(((const struct group *)a)->entries[0], ((const struct group *)b)->entries[0]);
}

static bool is_use_of(const void *use, const void *rank)
{
    return ((const struct rank_use *)use)->rank == *(const int *)rank;
}

static size_t *uses_of(struct table *uses, struct arena *arena, int rank)
{
    struct rank_use *use = table_find(uses, hash_word(0, rank), is_use_of, &rank);
    if (!use) {
        use = CLI_NEW(arena, struct rank_use, 1);
        use->rank = rank;
        table_add(uses, arena, hash_word(0, rank), use);
    }
    return &use->count;
}

static bool is_only_ranks(struct group run)
{
    for (size_t i = 0; i < run.count; i++) {
        const struct entry *entry = run.entries[i];
        if (entry->is_in_repeats || (!entry->run_count && entry->image.process.rank < 0))
            return false;
    }
    return true;
}

/* The first job of bare ranks that has none of this run's yet. */
static size_t job_of_ranks(struct table *uses, struct arena *arena, struct group run)
{
    size_t job = 0;
    for (size_t i = 0; i < run.count; i++)
        if (!run.entries[i]->run_count)
            job = MAX(job, *uses_of(uses, arena, run.entries[i]->image.process.rank));
    for (size_t i = 0; i < run.count; i++)
        *uses_of(uses, arena, run.entries[i]->image.process.rank) = job + 1;
    return job;
}

/* A mean of repeats cannot take in more of one of its runs. */
static bool check_repeats(struct group run)
{
    const char *listed_in = NULL, *other = NULL;
    for (size_t i = 0; i < run.count; i++) {
        const struct entry *entry = run.entries[i];
        if (entry->is_in_repeats)
            listed_in = listed_in ?: entry->listed_in;
    }
    for (size_t i = 0; i < run.count && listed_in; i++) {
        const struct entry *entry = run.entries[i];
        const char *path = entry->listed_in ?: entry->record->document.path;
        other = path == listed_in ? other : path;
    }
    if (other)
        cli_error("%s is a mean of repeats, and %s is a part of one of them; merge the original "
                  "reports instead",
                  listed_in, other);
    return !other;
}

static size_t list_runs(struct merge *merge, struct group *runs)
{
    size_t count = 0;
    qsort(merge->entries, merge->entry_count, sizeof *merge->entries, by_run);
    for (size_t i = 0; i < merge->entry_count; i++) {
        if (i == 0 || strcmp(merge->entries[i]->image.run, merge->entries[i - 1]->image.run) != 0)
            runs[count++] = (struct group){&merge->entries[i], 0};
        runs[count - 1].count++;
    }
    qsort(runs, count, sizeof *runs, by_first_start);
    return count;
}

static bool is_only_secondary(struct group run)
{
    for (size_t i = 0; i < run.count; i++)
        if (!run.entries[i]->image.process.is_secondary || run.entries[i]->run_count ||
            run.entries[i]->listed_in)
            return false;
    return true;
}

/* A run replaces only the main report of the one before. The rest must not pass for a repeat. */
static void drop_leftovers(struct merge *merge, const struct group *runs, size_t run_count)
{
    while (run_count && is_only_secondary(runs[run_count - 1]))
        run_count--;
    for (size_t i = 0; i < run_count; i++) {
        if (!is_only_secondary(runs[i]))
            continue;
        merge_warn(merge,
                   "%s is left out, with any others of its run: that is an earlier one, whose main "
                   "report is gone",
                   runs[i].entries[0]->record->document.path);
        memset(runs[i].entries, 0, runs[i].count * sizeof *runs[i].entries);
    }
    size_t kept = 0;
    for (size_t i = 0; i < merge->entry_count; i++)
        if (merge->entries[i])
            merge->entries[kept++] = merge->entries[i];
    merge->entry_count = kept;
}

bool jobs_assign(struct merge *merge)
{
    struct group *runs = CLI_NEW(&merge->arena, struct group, merge->entry_count);
    drop_leftovers(merge, runs, list_runs(merge, runs));
    size_t run_count = list_runs(merge, runs);
    struct table uses = {0};
    for (size_t i = 0; i < run_count; i++) {
        if (!check_repeats(runs[i]))
            return false;
        size_t job =
            is_only_ranks(runs[i]) ? job_of_ranks(&uses, &merge->arena, runs[i]) : run_count + i;
        for (size_t k = 0; k < runs[i].count; k++)
            runs[i].entries[k]->job = job;
    }
    qsort(merge->entries, merge->entry_count, sizeof *merge->entries, by_job_and_rank);
    return true;
}

static bool is_same_process(const struct entry *a, const struct entry *b)
{
    return a->image.process.pid == b->image.process.pid &&
           a->image.process.rank == b->image.process.rank &&
           strcmp(a->image.process.host, b->image.process.host) == 0;
}

const struct image *jobs_leader(struct entry *const *entries, size_t count)
{
    const struct entry *leader = NULL;
    for (size_t i = 0; i < count; i++)
        if (entries[i]->record && (!leader || by_start(entries[i], leader) < 0))
            leader = entries[i];
    for (size_t i = 0; i < count && leader; i++)
        if (entries[i]->record && leader->image.process.ended == ENDED_EXEC &&
            is_same_process(entries[i], leader))
            leader = entries[i];
    return leader ? &leader->image : NULL;
}

uint64_t jobs_wall_ns(struct entry *const *entries, size_t count)
{
    uint64_t longest = 0, start = UINT64_MAX, end = 0;
    bool has_one_clock = true;
    for (size_t i = 0; i < count; i++) {
        const struct report_process *process = &entries[i]->image.process;
        if (!entries[i]->record)
            continue;
        has_one_clock &=
            process->start_ns && strcmp(process->host, entries[0]->image.process.host) == 0;
        longest = MAX(longest, process->wall_ns);
        start = MIN(start, process->start_ns);
        end = MAX(end, process->start_ns + process->wall_ns);
    }
    return has_one_clock && end > start ? end - start : longest;
}
