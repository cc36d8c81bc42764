/* A merged report as text: a process's report, with tables of programs, ranks and repeats. */
#include "report/text.h"

#include "cli.h"
#include "report/figures.h"
#include "show/formats.h"

#include <math.h>

enum { PROGRAM_LIMIT = 16, SPREAD_LIMIT = 12 };

const char *merged_summary(struct writer *writer, const struct merged *merged)
{
    struct arena *arena = writer->scratch;
    const struct report_process *process = &merged->report.process;
    if (!merged_has_many(merged))
        return text_identity(writer, process);
    size_t runs = MAX(merged->run_count, 1), processes = 0;
    const char *launchers = "";
    for (const struct image *image = merged->images; image; image = image->next)
        if (image->is_left_out)
            launchers = " without the launchers";
        else
            processes += image->process.ended != ENDED_EXEC;
    const char *text = runs > 1 ? arena_format(arena, "mean of %zu runs, ", runs) : "";
    if (merged_has_ranks(merged) || *launchers)
        text = arena_format(arena, "%s%s%s, ", text,
                            figure_plural(writer, spread_size(&merged->ranks) / runs, "rank"),
                            launchers);
    if (processes > MAX(runs, spread_size(&merged->ranks)))
        text = arena_format(arena, "%s%s, ", text,
                            figure_plural(writer, (processes + runs / 2) / runs, "process"));
    return arena_format(arena, "%s%s", text, text_ending(writer, process));
}

/* "+-1.5%", or nothing where there is no interval. */
static const char *margin_of(struct writer *writer, const struct stats *stats)
{
    double margin = spread_margin(stats);
    if (isnan(margin))
        return "";
    return arena_format(writer->scratch, "+-%.2f%%", margin ? 100 * margin / stats->mean : 0);
}

static void write_totals(struct writer *writer, const struct merged *merged)
{
    size_t event_count = merged->report.event_count;
    const char **margins = CLI_NEW(writer->scratch, const char *, event_count + 1);
    for (size_t i = 0; i < event_count; i++)
        margins[i] = margin_of(writer, &merged->repeats.totals->events[i]);
    margins[event_count] = margin_of(writer, &merged->repeats.totals->wall);
    text_write_totals(writer, margins);
    if (merged->run_count > 1)
        text_write_line(writer, "", "(+- is the 95% confidence interval of the mean)");
}

static void write_programs(struct writer *writer, const struct report_thread *programs)
{
    struct ranked *rows;
    size_t count = text_rank_rows(writer, programs, &rows);
    size_t shown = MIN(count, text_row_limit(writer, PROGRAM_LIMIT));
    struct grid grid = figures_new_grid(writer, (const char *[]){"program", "processes", NULL});
    for (size_t i = 0; i < shown; i++) {
        const struct report_thread *row = rows[i].item;
        grid_add(&grid, row->name);
        grid_add(&grid, row->thread_count ? figure_exact(writer, row->thread_count) : "(exec)");
        figures_add_counts(&grid, row->counts, row->wall_ns);
    }
    grid_write(&grid);
    text_write_left_out(writer, count - shown, "more program");
}

static void add_rank_rows(struct grid *grid, const char *name, const struct report_region *region,
                          size_t run_count)
{
    struct writer *writer = grid->writer;
    for (size_t i = 0; i <= writer->report->event_count; i++, name = "") {
        const struct stats *stats = region_measure(region, i);
        const struct event_label *label = measure_label(writer->report, i);
        if (i && !stats->max)
            continue;
        double imbalance = spread_imbalance(stats);
        grid_add(grid, name);
        grid_add(grid, label->name);
        grid_add(grid, figure_amount(writer, (double)stats->samples / (double)run_count, ""));
        const double figures[] = {(double)stats->min, stats->mean, (double)stats->max};
        for (size_t k = 0; k < LENGTH_OF(figures); k++)
            grid_add(grid, figure_amount(writer, stats->samples ? figures[k] : NAN, label->unit));
        grid_add(grid, stats->samples ? arena_format(writer->scratch, "%lu", stats->self) : "");
        grid_add(grid, isnan(imbalance) ? "" : arena_format(writer->scratch, "%.2fx", imbalance));
        grid_add(grid, count_is_estimate(&stats->total) ? "estimate" : "");
    }
}

static void write_ranks(struct writer *writer, const struct merged *merged)
{
    const struct spread *ranks = &merged->ranks;
    const struct report_region **chosen;
    size_t limit =
        writer->unabridged ? SIZE_MAX : MAX(3 * SPREAD_LIMIT / (ranks->regions.event_count + 1), 4);
    size_t count = text_choose_regions(writer, &ranks->regions, limit, &chosen);
    struct grid grid = grid_new(writer,
                                (const char *[]){"across ranks", "", "ranks", "min", "mean", "max",
                                                 "on rank", "imbalance", "", NULL},
                                0);
    grid.left_aligned = 3;
    add_rank_rows(&grid, "(whole rank)", ranks->totals, merged->run_count);
    for (size_t i = 0; i < count; i++)
        add_rank_rows(&grid, figure_region_name(writer, chosen[i]), chosen[i], merged->run_count);
    grid_write(&grid);
    text_write_left_out(writer, ranks->regions.region_count - count, "shorter region");
}

static void write_repeats(struct writer *writer, const struct spread *repeats)
{
    const struct report_region **chosen;
    size_t event_count = writer->report->event_count;
    size_t count = text_choose_regions(writer, &repeats->regions,
                                       text_row_limit(writer, SPREAD_LIMIT), &chosen);
    struct grid grid = grid_new(writer, (const char *[]){"across runs", "wall", NULL}, event_count);
    for (size_t i = 0; i < event_count; i++)
        grid_add(&grid, writer->report->events[i].name);
    for (size_t i = 0; i < count; i++) {
        grid_add(&grid, figure_region_name(writer, chosen[i]));
        for (size_t measure = 0; measure <= event_count; measure++)
            grid_add(&grid, margin_of(writer, region_measure(chosen[i], measure)));
    }
    grid_write(&grid);
    text_write_left_out(writer, repeats->regions.region_count - count, "shorter region");
}

/* Where each image has one thread, the tables of programs and ranks say it all. */
static bool threads_say_more(const struct merged *merged)
{
    uint64_t threads = 0, images = 0;
    for (const struct report_thread *row = merged->report.threads; row; row = row->next)
        threads += row->thread_count;
    for (const struct image *image = merged->images; image; image = image->next)
        images += !image->is_left_out;
    return threads > howmany(images, merged->run_count) || !merged_has_many(merged);
}

void show_text(struct writer *writer, const struct merged *merged)
{
    text_write_title(writer, merged_summary(writer, merged));
    write_totals(writer, merged);
    if (merged->programs && merged->programs->next)
        write_programs(writer, merged->programs);
    if (threads_say_more(merged) || writer->unabridged)
        text_write_threads(writer);
    text_write_regions(writer);
    if (merged_has_ranks(merged))
        write_ranks(writer, merged);
    if (merged->run_count > 1 && merged->repeats.regions.first)
        write_repeats(writer, &merged->repeats);
    text_write_notes(writer);
}
