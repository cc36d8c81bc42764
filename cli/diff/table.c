/* A comparison as text. */
#include "cli.h"
#include "diff/compare.h"
#include "report/figures.h"
#include "report/text.h"
#include "show/formats.h"

#include <math.h>

enum { ROW_LIMIT = 60, FEWEST_REGIONS = 4, NAME_WIDTH = 36, VERDICT_COLUMN = 6 };
#define RED "31"
#define GREEN "32"

static const char *percent_text(struct arena *arena, double percent)
{
    if (!isfinite(percent))
        return isnan(percent) ? "" : "from 0";
    return arena_format(arena, "%s%.2f%%", percent > 0 ? "+" : "", percent);
}

static void add_figures(struct grid *grid, const char *name, const char *before, const char *after,
                        double percent)
{
    grid_add(grid, name);
    grid_add(grid, before);
    grid_add(grid, after);
    grid_add(grid, percent_text(grid->writer->scratch, percent));
}

static const char *mean_text(struct writer *writer, const struct stats *runs, const char *unit)
{
    return figure_marked(writer, figure_amount(writer, runs ? runs->mean : NAN, unit),
                         runs && count_is_estimate(&runs->total));
}

static void add_change(struct grid *grid, const char *region, const struct change *change)
{
    struct writer *writer = grid->writer;
    const struct stats *old = change->runs[BEFORE], *new = change->runs[AFTER];
    double percent = change_percent(change);
    double noise =
        old && new && old->mean ? 100 * spread_margin_between(old, new) / old->mean : NAN;
    const char *verdict = percent != 0 && fabs(percent) <= noise ? "within noise" : "";
    grid_add(grid, region);
    add_figures(grid, change->label->name, mean_text(writer, old, change->label->unit),
                mean_text(writer, new, change->label->unit), percent);
    if (fabs(percent) > noise || change->exceeded)
        grid_paint(grid, percent > 0 ? RED : GREEN);
    grid_add(grid, isnan(noise) ? "" : arena_format(writer->scratch, "+-%.2f%%", noise));
    if (change->exceeded)
        verdict =
            arena_format(writer->scratch, "OVER %s%s%s", strrchr(change->exceeded->text, '=') + 1,
                         *verdict ? ", " : "", verdict);
    grid_add(grid, verdict);
    if (change->exceeded)
        grid_paint(grid, RED);
}

/* What has no noise and no limit: calls and metrics. */
struct plain {
    double value;
    const char *text;
};

static void add_plain(struct grid *grid, const char *name, struct plain before, struct plain after)
{
    grid_add(grid, "");
    add_figures(grid, name, before.text, after.text, percent_change(before.value, after.value));
    grid_add(grid, "");
    grid_add(grid, "");
}

static struct plain calls_of(struct writer *writer, const struct report_region *region)
{
    return (struct plain){(double)region->calls, figure_amount(writer, (double)region->calls, "")};
}

static struct plain metric_named(struct side *side, const struct report_region *region,
                                 const char *name)
{
    const struct report *report = &side->merged->report;
    if (region)
        writer_select_region(&side->writer, region);
    else
        writer_select_counts(&side->writer, report->counts, report->process.wall_ns);
    for (size_t i = 0; i < report->metric_count; i++)
        if (strcmp(report->metrics[i].name, name) == 0)
            return (struct plain){writer_metric(&side->writer, i), figure_metric(&side->writer, i)};
    return (struct plain){NAN, NULL};
}

static void add_metrics(struct grid *grid, struct comparison *comparison, const struct pair *pair)
{
    const struct report *report = &comparison->sides[BEFORE].merged->report;
    for (size_t i = 0; i < report->metric_count; i++) {
        const char *name = report->metrics[i].name;
        struct plain old = metric_named(&comparison->sides[BEFORE], pair->regions[BEFORE], name);
        struct plain new = metric_named(&comparison->sides[AFTER], pair->regions[AFTER], name);
        if (!isnan(old.value) && !isnan(new.value))
            add_plain(grid, name, old, new);
    }
}

/* The end of a long path says most. */
static const char *name_of(struct comparison *comparison, const struct pair *pair)
{
    if (pair->is_total)
        return "(total)";
    const char *tail = pair->path, *slash;
    while (!comparison->unabridged && strlen(tail) > NAME_WIDTH && (slash = strchr(tail, '/')))
        tail = slash + 1;
    return arena_format(&comparison->arena, "%s%s%s", tail == pair->path ? "" : ".../", tail,
                        !pair->regions[BEFORE]  ? " (new)"
                        : !pair->regions[AFTER] ? " (gone)"
                                                : "");
}

static bool is_worth_a_row(const struct change *change)
{
    const struct stats *old = change->runs[BEFORE], *new = change->runs[AFTER];
    return (old && old->max) || (new &&new->max) || change->exceeded;
}

static void add_pair(struct grid *grid, struct comparison *comparison, const struct pair *pair)
{
    const struct report_region *old = pair->regions[BEFORE], *new = pair->regions[AFTER];
    for (size_t i = 0; i < comparison->measure_count; i++)
        if (i == 0 || pair->is_total || is_worth_a_row(&pair->changes[i]))
            add_change(grid, i ? "" : name_of(comparison, pair), &pair->changes[i]);
    if (old && new && old->calls != new->calls)
        add_plain(grid, "calls", calls_of(grid->writer, old), calls_of(grid->writer, new));
    if (pair->is_total || (old && new))
        add_metrics(grid, comparison, pair);
}

static uint64_t wall_shift(const struct pair *pair)
{
    const struct stats *old = pair->changes[0].runs[BEFORE], *new = pair->changes[0].runs[AFTER];
    return (uint64_t)fabs((new ? new->mean : 0) - (old ? old->mean : 0));
}

/* The total, all that is over a limit, and the regions whose time moved most. */
static const bool *choose_pairs(struct comparison *comparison)
{
    size_t count = comparison->pair_count;
    size_t limit =
        comparison->unabridged ? count : MAX(ROW_LIMIT / comparison->measure_count, FEWEST_REGIONS);
    struct ranked *ranking = CLI_NEW(&comparison->arena, struct ranked, count);
    bool *is_chosen = CLI_NEW(&comparison->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        ranking[i] = (struct ranked){wall_shift(&comparison->pairs[i]), i, &comparison->pairs[i]};
    rank_by_size(ranking, count);
    for (size_t i = 0; i < count; i++) {
        const struct pair *pair = ranking[i].item;
        is_chosen[ranking[i].position] = i < limit || pair->is_total || pair->is_over;
    }
    return is_chosen;
}

static void write_footnotes(struct comparison *comparison, size_t over)
{
    struct writer *writer = &comparison->sides[BEFORE].writer;
    const struct report *new = &comparison->sides[AFTER].merged->report;
    for (size_t i = 0; i < writer->report->event_count; i++) {
        const struct event_label *event = &writer->report->events[i];
        size_t measure = measure_named(new, event->name);
        if (measure != NO_MEASURE && measure_label(new, measure)->source != event->source)
            text_write_line(
                writer, "warning: from perf in one and from rusage in the other: ", event->name);
    }
    if (comparison->limit_count)
        out_format(writer->out, "\n  %s\n",
                   over ? arena_format(writer->scratch, "FAILED: %s over a limit",
                                       figure_plural(writer, over, "figure"))
                        : "passed: within the limits");
}

void comparison_write(struct comparison *comparison, size_t over)
{
    struct writer *writer = &comparison->sides[BEFORE].writer;
    for (int i = BEFORE; i <= AFTER; i++) {
        struct side *side = &comparison->sides[i];
        text_write_line(writer, i == BEFORE ? "before: " : "after:  ",
                        arena_format(writer->scratch, "%s (%s)", side->path,
                                     merged_summary(&side->writer, side->merged)));
    }
    struct grid grid = grid_new(
        writer, (const char *[]){"region", "", "before", "after", "change", "noise", "", NULL}, 0);
    grid.left_aligned = 3 | 1 << VERDICT_COLUMN;
    writer->width = SIZE_MAX; /* a verdict must stay beside its figure */
    const bool *is_chosen = choose_pairs(comparison);
    size_t left_out = 0;
    for (size_t i = 0; i < comparison->pair_count; i++)
        if (is_chosen[i])
            add_pair(&grid, comparison, &comparison->pairs[i]);
        else
            left_out++;
    grid_write(&grid);
    if (left_out)
        out_format(writer->out, "  ... %s whose time changed less left out (see --all)\n",
                   figure_plural(writer, left_out, "region"));
    write_footnotes(comparison, over);
}
