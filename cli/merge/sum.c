/* Adds the entries up, job by job and rank by rank, with one report in memory at a time. */
#include "cli.h"
#include "merge/folding.h"
#include "merge/state.h"
#include "report/grid.h"

#include <stdlib.h>

/* Up to this many ranks, each one's threads keep rows of their own. */
enum { RANKS_KEPT_APART = 64, NAME_SIZE = 512 };

struct sum {
    struct merge *merge;
    struct merged *merged;
    struct folding threads, programs;
    bool is_alone; /* one report, whose regions are then used where they were read */
    bool has_many_programs, keeps_ranks_apart;
    const struct image *leader; /* of the first job */
    size_t first_rank_count;
};

/* The sums of one job or rank, while its entries are added. */
struct tally {
    struct arena arena;
    struct spread sums;
    size_t report_count;
    size_t *counted_by; /* for each event, how many of the reports have it */
};

static void tally_start(struct tally *tally, size_t event_count)
{
    *tally = (struct tally){.arena.wants_huge_pages = true};
    tally->sums = spread_new(&tally->arena, event_count);
    tally->counted_by = CLI_NEW(&tally->arena, size_t, event_count);
}

static void tally_add(struct tally *tally, const struct event_map *map, const struct report *report)
{
    spread_tally(&tally->sums, &tally->arena, report);
    tally->report_count++;
    for (size_t i = 0; i < map->count; i++)
        tally->counted_by[event_map_slot(map, i)]++;
}

static void tally_finish(struct tally *tally, struct sum *sum, struct spread *spread,
                         struct entry *const *entries, size_t count)
{
    tally->sums.totals->wall.total = (struct count){true, jobs_wall_ns(entries, count), 0, 0};
    if (tally->report_count)
        spread_add_sample(spread, &sum->merge->arena, &tally->sums, entries[0]->image.process.rank);
    for (size_t i = 0; i < sum->merged->report.event_count; i++)
        sum->merged->is_partial[i] |=
            tally->counted_by[i] && tally->counted_by[i] < tally->report_count;
    arena_release(&tally->arena);
}

/* Threads that share a name are matched by position, and they end in a new order in each run. */
static void order_by_creation(struct report *report)
{
    size_t count = 0;
    for (const struct report_thread *row = report->threads; row; row = row->next)
        count++;
    struct ranked *rows = cli_need(calloc(count + 1, sizeof *rows));
    const struct report_thread *next = report->threads;
    for (size_t i = 0; next; i++, next = next->next)
        rows[i] = (struct ranked){next->tid ? INT32_MAX - next->tid : 0, i, next};
    rank_by_size(rows, count);
    for (report->threads = NULL; count--;) {
        struct report_thread *row = (struct report_thread *)rows[count].item;
        row->next = report->threads;
        report->threads = row;
    }
    free(rows);
}

static void add_threads(struct sum *sum, const struct entry *entry, const struct report *report)
{
    const char *program = program_name(&report->process);
    folding_next_report(&sum->threads);
    for (const struct report_thread *row = report->threads; row; row = row->next) {
        char rank[32] = "", name[NAME_SIZE];
        if (entry->image.process.rank >= 0 && sum->keeps_ranks_apart)
            format_into(rank, sizeof rank, "rank %d: ", entry->image.process.rank);
        /* The kernel cuts a thread's name, so the main one's may be just the program's start. */
        bool names_program = sum->has_many_programs && !entry->run_count &&
                             strncmp(program, row->name, strlen(row->name)) != 0;
        format_into(name, sizeof name, "%s%s%s%s", rank, names_program ? program : "",
                    names_program ? ": " : "", row->name);
        folding_add(&sum->threads, name, row);
    }
}

static void add_programs(struct sum *sum, const struct merged *loaded)
{
    const struct report *report = &loaded->report;
    const struct report_thread own = {.name = program_name(&report->process),
                                      .thread_count = report->process.ended != ENDED_EXEC,
                                      .cpu_ns = report->process.cpu_ns,
                                      .wall_ns = report->process.wall_ns,
                                      .counts = report->counts};
    folding_next_report(&sum->programs);
    for (const struct report_thread *row = loaded->programs ?: &own; row; row = row->next)
        folding_add(&sum->programs, row->name, row);
}

static void add_notes(struct sum *sum, const struct entry *entry, const struct report *from)
{
    struct merge *merge = sum->merge;
    struct report *report = &sum->merged->report;
    bool names_program = sum->has_many_programs && !entry->run_count;
    notes_add(merge, from, names_program ? program_name(&from->process) : NULL);
    report->advice = report->advice ?: merge_copy_text(merge, from->advice);
    if (report->marker_cost.read_path || !from->marker_cost.read_path)
        return;
    uint64_t *subtracted = CLI_NEW(&merge->arena, uint64_t, report->event_count);
    memcpy(subtracted, from->marker_cost.subtracted, report->event_count * sizeof *subtracted);
    report->marker_cost = (struct marker_cost){merge_copy_text(merge, from->marker_cost.read_path),
                                               from->marker_cost.pair_ns, subtracted};
}

/* JSON readers stop at 2^63, and a little further on a sum would wrap. */
static bool add_counts(struct merged *merged, const struct merged *loaded)
{
    struct report *report = &merged->report;
    for (size_t i = 0; i < report->event_count; i++) {
        count_add(&report->counts[i], &loaded->report.counts[i]);
        merged->is_partial[i] |= loaded->is_partial[i];
        if (report->counts[i].value > INT64_MAX) {
            cli_error("the sum of %s is over 2^63; merge fewer reports", report->events[i].name);
            return false;
        }
    }
    report->process.cpu_ns += loaded->report.process.cpu_ns;
    report->process.unaccounted_cpu_ns += loaded->report.process.unaccounted_cpu_ns;
    report->process.setup_cpu_ns += loaded->report.process.setup_cpu_ns;
    return true;
}

static bool is_in_range(const struct report_region *region, size_t event_count)
{
    for (size_t i = 0; i <= event_count; i++) {
        const struct stats *stats = region_measure(region, i);
        if ((stats->total.value | stats->self) > INT64_MAX ||
            stats->samples > UINT64_MAX >> HISTOGRAM_KEY_BITS)
            return false;
    }
    return region->calls <= INT64_MAX;
}

static bool add_regions(const struct sum *sum, const struct report_tree *from)
{
    struct report_tree *sums = &sum->merged->report.regions;
    struct arena *arena = &sum->merge->arena;
    if (sum->is_alone)
        *sums = *from;
    else
        report_tree_add(sums, arena, from);
    struct report_region *place = NULL;
    report_tree_foreach (region, from)
        if (!is_in_range(tree_counterpart(sums, arena, &place, region), sums->event_count)) {
            cli_error("the sums of the region %s are over 2^63, or 2^53 calls; merge fewer reports",
                      region_path_text(arena, region));
            return false;
        }
    return true;
}

static bool add_loaded(struct sum *sum, const struct entry *entry, struct merged *loaded,
                       struct tally *job, struct tally *rank)
{
    struct merged *merged = sum->merged;
    struct arena *arena = &sum->merge->arena;
    if (spread_size(&loaded->repeats)) {
        mean_to_sum(loaded);
        spread_add(&merged->repeats, arena, &loaded->repeats);
    } else {
        tally_add(job, entry->record->map, &loaded->report);
    }
    if (entry->image.process.rank >= 0)
        tally_add(rank, entry->record->map, &loaded->report);
    spread_add(&merged->ranks, arena, &loaded->ranks);
    if (sum->merge->entry_count > 1 && !entry->run_count)
        order_by_creation(&loaded->report);
    add_threads(sum, entry, &loaded->report);
    add_programs(sum, loaded);
    add_notes(sum, entry, &loaded->report);
    return add_counts(merged, loaded) && add_regions(sum, &loaded->report.regions);
}

/* The entries of one rank, or those that have none. */
static bool add_rank(struct sum *sum, struct entry *const *entries, size_t count, struct tally *job)
{
    struct tally rank;
    bool is_added = true;
    tally_start(&rank, sum->merged->report.event_count);
    for (size_t i = 0; i < count && is_added; i++) {
        /* Most reports fit here, which spares each the page faults of new memory. */
        static _Alignas(max_align_t) char reused[1 << 20];
        struct arena arena = {
            .next = reused, .end = reused + sizeof reused, .wants_huge_pages = true};
        struct merged loaded;
        if (entries[i]->record && !entries[i]->image.is_left_out)
            is_added = record_load(sum->merge, entries[i]->record,
                                   sum->is_alone ? &sum->merge->arena : &arena, &loaded) &&
                       add_loaded(sum, entries[i], &loaded, job, &rank);
        arena_release(&arena);
    }
    tally_finish(&rank, sum, &sum->merged->ranks, entries, count);
    const struct image *leader = jobs_leader(entries, count);
    if (leader && leader->process.rank >= 0)
        process_take_worse_ending(&sum->merged->report.process, &leader->process);
    return is_added;
}

static bool is_same_command(const char *const *a, const char *const *b)
{
    for (; *a && *b && strcmp(*a, *b) == 0; a++)
        b++;
    return !*a && !*b;
}

static void check_job(struct sum *sum, const struct image *leader, size_t rank_count, int last_rank)
{
    if (!sum->leader) {
        sum->leader = leader;
        sum->first_rank_count = rank_count;
    }
    if (!is_same_command(leader->process.command, sum->leader->process.command))
        merge_warn(sum->merge, "separate runs are taken as repeats, but their commands differ");
    if (rank_count != sum->first_rank_count)
        merge_warn(sum->merge, "the runs have different numbers of ranks");
    if (rank_count > 1 && rank_count <= (size_t)last_rank)
        merge_warn(sum->merge, "only %zu of the ranks 0 to %d have a report", rank_count,
                   last_rank);
}

static bool add_job(struct sum *sum, struct entry *const *entries, size_t count)
{
    struct tally job;
    size_t rank_count = 0;
    bool is_added = true;
    tally_start(&job, sum->merged->report.event_count);
    for (size_t first = 0, end = 0; first < count && is_added; first = end) {
        int rank = entries[first]->image.process.rank;
        while (end < count && entries[end]->image.process.rank == rank)
            end++;
        rank_count += rank >= 0;
        is_added = add_rank(sum, entries + first, end - first, &job);
    }
    tally_finish(&job, sum, &sum->merged->repeats, entries, count);
    const struct image *leader = jobs_leader(entries, count);
    if (leader)
        process_take_worse_ending(&sum->merged->report.process, &leader->process);
    if (leader && (rank_count || !leader->is_left_out))
        check_job(sum, leader, rank_count, entries[count - 1]->image.process.rank);
    return is_added;
}

static bool add_jobs(struct sum *sum)
{
    struct entry *const *entries = sum->merge->entries;
    size_t count = sum->merge->entry_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end]->job == entries[first]->job)
            end++;
        if (!add_job(sum, entries + first, end - first))
            return false;
    }
    return true;
}

/* Lists the images, and sees what the rows' names have to tell apart. */
static void survey(struct sum *sum)
{
    struct image **link = &sum->merged->images;
    int lowest_rank = INT32_MAX, highest_rank = -1;
    for (size_t i = 0; i < sum->merge->entry_count; i++) {
        struct entry *entry = sum->merge->entries[i];
        if (entry->run_count)
            continue;
        *link = &entry->image;
        link = &entry->image.next;
        lowest_rank = MIN(lowest_rank, entry->image.process.rank);
        highest_rank = MAX(highest_rank, entry->image.process.rank);
    }
    sum->keeps_ranks_apart = lowest_rank < highest_rank && highest_rank < RANKS_KEPT_APART;
    const char *program = NULL;
    for (struct image *image = sum->merged->images; image; image = image->next) {
        image->is_left_out =
            highest_rank >= 0 && process_is_launcher(&image->process) && image->process.rank < 0;
        if (image->is_left_out)
            continue;
        program = program ?: program_name(&image->process);
        sum->has_many_programs |= strcmp(program, program_name(&image->process)) != 0;
    }
}

/* The first job's leader lends its name; the figures and the ending are those of all. */
static void describe_process(const struct sum *sum)
{
    struct merged *merged = sum->merged;
    struct report *report = &merged->report;
    const struct report_process all = report->process;
    report->run = sum->leader->run;
    report->process = sum->leader->process;
    report->process.cpu_ns = all.cpu_ns;
    report->process.unaccounted_cpu_ns = all.unaccounted_cpu_ns;
    report->process.setup_cpu_ns = all.setup_cpu_ns;
    process_take_worse_ending(&report->process, &all);
    if (sum->merge->entry_count == 1)
        report->sequence = sum->merge->entries[0]->record->sequence;
    else if (spread_size(&merged->ranks) > merged->run_count)
        report->process.rank = -1;
    if (merged->run_count > 1)
        report->process.pid = 0;
    for (const struct image *image = merged->images; image; image = image->next)
        report->process.start_ns = MIN(report->process.start_ns, image->process.start_ns);
}

static void warn_of_gaps(struct merge *merge, const struct merged *merged)
{
    for (size_t i = 0; i < merged->report.event_count; i++)
        if (merged->is_partial[i])
            merge_warn(merge, "%s was not counted in every process, so its sum is too low",
                       merged->report.events[i].name);
    report_tree_foreach (region, &merged->report.regions)
        if (region->wall.percentiles == PERCENTILES_LOST)
            merge_warn(
                merge,
                "some percentiles are unknown: merging them takes every report's histograms");
    if (!merged->images || !merged->images->next)
        return;
    for (const struct image *image = merged->images; image; image = image->next)
        if (process_crashed(&image->process))
            merge_warn(merge, "%s crashed with SIG%s", program_name(&image->process),
                       sigabbrev_np(image->process.status));
        else if (image->process.ended == ENDED_RUNNING)
            merge_warn(merge, "%s had not ended at its last report", program_name(&image->process));
}

static struct merged *merged_new(struct merge *merge)
{
    struct merged *merged = CLI_NEW(&merge->arena, struct merged, 1);
    union_finish(merge, &merged->report);
    size_t event_count = merged->report.event_count;
    merged->report.counts = CLI_NEW(&merge->arena, struct count, event_count);
    merged->report.regions.event_count = event_count;
    merged->ranks = spread_new(&merge->arena, event_count);
    merged->repeats = spread_new(&merge->arena, event_count);
    merged->is_partial = CLI_NEW(&merge->arena, bool, event_count);
    merged->cut_count = merge->cut_count;
    merged->merge = merge;
    return merged;
}

struct merged *merge_finish(struct merge *merge)
{
    if (merge->entry_count == 0) {
        cli_error("there is no report to merge");
        return NULL;
    }
    struct merged *merged = merged_new(merge);
    struct folding rows = {.arena = &merge->arena, .event_count = merged->report.event_count};
    struct sum sum = {.merge = merge, .merged = merged, .threads = rows, .programs = rows};
    size_t record_count = 0;
    for (size_t i = 0; i < merge->entry_count; i++)
        record_count += merge->entries[i]->record != NULL;
    sum.is_alone = sum.threads.borrows_regions = record_count == 1;
    if (!jobs_assign(merge))
        return NULL;
    survey(&sum);
    if (!add_jobs(&sum))
        return NULL;
    merged->run_count = spread_size(&merged->repeats);
    if (!sum.leader || !merged->run_count) {
        cli_error("the reports hold no run");
        return NULL;
    }
    merged->report.threads = sum.threads.first;
    merged->programs = sum.programs.first;
    describe_process(&sum);
    spread_add_absences(&merged->repeats);
    mean_from_sum(merged);
    warn_of_gaps(merge, merged);
    notes_finish(merge, &merged->report);
    if (merge->arena.exhausted)
        cli_need(NULL);
    return merged;
}

struct merged *merge_files(char *const *paths, size_t count)
{
    struct merge *merge = merge_new();
    for (size_t i = 0; i < count; i++)
        if (!merge_add(merge, paths[i]))
            return NULL;
    return merge_finish(merge);
}
