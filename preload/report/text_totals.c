/* The text report's totals. */
#include "report/figures.h"
#include "report/text.h"

#include <math.h>

static const char *milliseconds(struct writer *writer, uint64_t ns)
{
    uint64_t us = (ns + 500) / 1000;
    char fraction[8];
    return arena_format(writer->scratch, "%s.%s", figure_exact(writer, us / 1000),
                        format_into(fraction, sizeof fraction, "%lu", 1000 + us % 1000) + 1);
}

/* The CPU time in which the events were counted. */
static uint64_t counted_cpu_ns(const struct report *report)
{
    const struct count *task_clock = text_task_clock(report);
    uint64_t of_threads = 0;
    for (const struct report_thread *row = report->threads; row; row = row->next)
        of_threads += row->cpu_ns;
    return task_clock ? task_clock->value : of_threads ?: report->process.cpu_ns;
}

static const char *rate_of(struct writer *writer, const struct event_label *event, uint64_t value)
{
    uint64_t cpu_ns = counted_cpu_ns(writer->report);
    if (!cpu_ns || !value || strcmp(event->unit, "ns") == 0)
        return "";
    return figure_ratio(writer, (double)value * NS_PER_SECOND / (double)cpu_ns, "per CPU second");
}

static const char *caveats_of(struct writer *writer, const struct event_label *event,
                              const struct count *count)
{
    static const char *const scopes[] = {
        [SCOPE_ALL] = "", [SCOPE_USER] = ", user only", [SCOPE_KERNEL] = ", kernel only"};
    const char *estimate = "";
    if (count_is_estimate(count))
        estimate = arena_format(writer->scratch, ", estimate: ran %.1f%%",
                                MIN(100 * count_running_share(count), 99.9));
    const char *list = arena_format(writer->scratch, "%s%s%s", estimate, scopes[event->scope],
                                    event->source == SOURCE_RUSAGE ? ", rusage" : "");
    return *list ? arena_format(writer->scratch, "(%s)", list + 2) : "";
}

enum { AMOUNT, UNIT, NAME, REMARK, RATIO, CAVEATS, TOTALS_COLUMNS };

static void add_total(struct grid *grid, const char *const cells[TOTALS_COLUMNS])
{
    for (size_t i = 0; i < TOTALS_COLUMNS; i++)
        grid_add(grid, cells[i]);
}

static void add_event(struct grid *grid, size_t index, const char *remark, const char *metric)
{
    struct writer *writer = grid->writer;
    const struct event_label *event = &writer->report->events[index];
    const struct count *count = &writer->report->counts[index];
    const char *cells[TOTALS_COLUMNS] = {[AMOUNT] = "<not counted>", [NAME] = event->name};
    if (count->known) {
        bool is_time = strcmp(event->unit, "ns") == 0;
        cells[AMOUNT] =
            figure_marked(writer, (is_time ? milliseconds : figure_exact)(writer, count->value),
                          count_is_estimate(count));
        cells[UNIT] = is_time ? "ms" : event->unit;
        cells[REMARK] = remark;
        cells[RATIO] = metric ?: rate_of(writer, event, count->value);
        cells[CAVEATS] = caveats_of(writer, event, count);
    }
    add_total(grid, cells);
}

static void add_time(struct grid *grid, uint64_t ns, const char *name, const char *remark)
{
    add_total(grid,
              (const char *[TOTALS_COLUMNS]){milliseconds(grid->writer, ns), "ms", name, remark});
}

/* Gives each event a metric that uses it, as perf stat does. Returns the others, or NULL. */
static const char **place_metrics(struct writer *writer, const char **beside)
{
    const struct report *report = writer->report;
    const char **others = writer_alloc(writer, report->metric_count * sizeof *others);
    writer_select_counts(writer, report->counts, report->process.wall_ns);
    for (size_t i = 0; i < report->metric_count && others; i++) {
        const struct metric *metric = &report->metrics[i];
        if (isnan(writer_metric(writer, i)))
            continue;
        size_t after = report->event_count;
        while (after && !metric_uses(metric, after - 1))
            after--;
        *(after && !beside[after - 1] ? &beside[after - 1] : &others[i]) =
            arena_format(writer->scratch, "%s %s", figure_metric(writer, i), metric->name);
    }
    return others;
}

void text_write_totals(struct writer *writer, const char *const *remarks)
{
    const struct report *report = writer->report;
    const struct report_process *process = &report->process;
    const char **beside = writer_alloc(writer, report->event_count * sizeof *beside);
    const char **others = beside ? place_metrics(writer, beside) : NULL;
    if (!others)
        return;
    struct grid grid = grid_new(writer, NULL, TOTALS_COLUMNS);
    grid.left_aligned = ~(1ULL << AMOUNT);
    for (size_t i = 0; i < report->event_count; i++)
        add_event(&grid, i, remarks ? remarks[i] : "", beside[i]);
    for (size_t i = 0; i < report->metric_count; i++)
        if (others[i])
            add_total(&grid, (const char *[TOTALS_COLUMNS]){[RATIO] = others[i]});
    add_time(&grid, process->wall_ns, "elapsed", remarks ? remarks[report->event_count] : "");
    /* A little is normal: threads run before and after they are counted. */
    if (process->unaccounted_cpu_ns > MAX(process->cpu_ns / 50, NS_PER_SECOND / 500))
        add_time(&grid, process->unaccounted_cpu_ns, "unaccounted CPU time", "");
    grid_write(&grid);
}
