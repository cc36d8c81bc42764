#include "report/text.h"

#include "report/escape.h"
#include "report/figures.h"

#include <math.h>

enum { COMMAND_WIDTH = 64, NOTE_LIMIT = 8, NAMES_WIDTH = 200, COLUMNS_IN_A_BLOCK = 8 };

size_t text_row_limit(const struct writer *writer, size_t usual)
{
    size_t columns = writer->report->event_count + writer->report->metric_count;
    size_t blocks = 1 + columns / COLUMNS_IN_A_BLOCK;
    return writer->unabridged ? SIZE_MAX : MAX(usual / blocks, usual / 3);
}

void text_write_line(struct writer *writer, const char *label, const char *text)
{
    out_format(writer->out, "  %s", label);
    escape_terminal(writer->out, text, SIZE_MAX);
    out_char(writer->out, '\n');
}

void text_write_left_out(struct writer *writer, size_t count, const char *noun)
{
    if (count)
        out_format(writer->out, "  ... %s left out (see JSON, CSV or pmcinject report --all)\n",
                   figure_plural(writer, count, noun));
}

void text_write_title(struct writer *writer, const char *details)
{
    char command[4 * COMMAND_WIDTH + 8] = "";
    struct out words = {.data = command, .capacity = sizeof command - 1};
    const char *const *word = writer->report->process.command;
    for (; word && *word && words.used < words.capacity; word++) {
        /* A long folder would push out the program's name. */
        bool shorten = !words.used && strlen(*word) > COMMAND_WIDTH / 2;
        out_format(&words, " %s", shorten ? program_name(&writer->report->process) : *word);
    }
    out_text(writer->out, "\npmcinject:");
    escape_terminal(writer->out, command, COMMAND_WIDTH);
    out_text(writer->out, " (");
    escape_terminal(writer->out, details, SIZE_MAX);
    out_text(writer->out, ")\n");
}

const char *text_ending(struct writer *writer, const struct report_process *process)
{
    if (process->ended == ENDED_RUNNING)
        return "still running";
    if (process->ended == ENDED_EXEC)
        return "until exec";
    if (process->ended == ENDED_EXIT)
        return process->status < 0
                   ? "exited"
                   : arena_format(writer->scratch, "exit status %d", process->status);
    const char *name = sigabbrev_np(process->status);
    return name ? arena_format(writer->scratch, "killed by SIG%s", name)
                : arena_format(writer->scratch, "killed by signal %d", process->status);
}

const char *text_identity(struct writer *writer, const struct report_process *process)
{
    const char *rank =
        process->rank < 0 ? "" : arena_format(writer->scratch, "rank %d, ", process->rank);
    return arena_format(writer->scratch, "%spid %d, %s", rank, process->pid,
                        text_ending(writer, process));
}

static const char *milliseconds(struct writer *writer, uint64_t ns)
{
    uint64_t us = (ns + 500) / 1000;
    char fraction[8];
    return arena_format(writer->scratch, "%s.%s", figure_exact(writer, us / 1000),
                        format_into(fraction, sizeof fraction, "%lu", 1000 + us % 1000) + 1);
}

/* As perf stat has them: CPU time by wall time, and everything else by CPU time. */
static const char *ratio_of(struct writer *writer, const struct event_label *event, uint64_t value)
{
    const struct report_process *process = &writer->report->process;
    if (strcmp(event->unit, "ns") == 0) {
        bool is_cpu_time = strstr(event->name, "-clock") && process->wall_ns;
        return is_cpu_time
                   ? figure_ratio(writer, (double)value / (double)process->wall_ns, "CPUs utilized")
                   : "";
    }
    uint64_t cpu_ns = 0;
    for (const struct report_thread *row = writer->report->threads; row; row = row->next)
        cpu_ns += row->cpu_ns;
    if (!cpu_ns || !value)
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

static void add_event(struct grid *grid, size_t index, const char *remark)
{
    struct writer *writer = grid->writer;
    const struct event_label *event = &writer->report->events[index];
    const struct count *count = &writer->report->counts[index];
    const char *cells[TOTALS_COLUMNS] = {[AMOUNT] = "<not counted>", [NAME] = event->name};
    if (count->known) {
        bool is_time = strcmp(event->unit, "ns") == 0;
        cells[AMOUNT] = arena_format(writer->scratch, "%s%s", count_is_estimate(count) ? "~" : "",
                                     (is_time ? milliseconds : figure_exact)(writer, count->value));
        cells[UNIT] = is_time ? "ms" : event->unit;
        cells[REMARK] = remark;
        cells[RATIO] = ratio_of(writer, event, count->value);
        cells[CAVEATS] = caveats_of(writer, event, count);
    }
    add_total(grid, cells);
}

static void add_time(struct grid *grid, uint64_t ns, const char *name, const char *remark)
{
    add_total(grid,
              (const char *[TOTALS_COLUMNS]){milliseconds(grid->writer, ns), "ms", name, remark});
}

void text_write_totals(struct writer *writer, const char *const *remarks)
{
    const struct report *report = writer->report;
    const struct report_process *process = &report->process;
    struct grid grid = grid_new(writer, NULL, TOTALS_COLUMNS);
    grid.left_aligned = ~(1ULL << AMOUNT);
    for (size_t i = 0; i < report->event_count; i++)
        add_event(&grid, i, remarks ? remarks[i] : "");
    writer_select_counts(writer, report->counts, process->wall_ns);
    for (size_t i = 0; i < report->metric_count; i++)
        if (!isnan(writer_metric(writer, i)))
            add_total(&grid, (const char *[TOTALS_COLUMNS]){figure_metric(writer, i, ""),
                                                            report->metrics[i].unit,
                                                            report->metrics[i].name});
    add_time(&grid, process->wall_ns, "elapsed", remarks ? remarks[report->event_count] : "");
    /* A little is normal: threads run before and after they are counted. */
    if (process->unaccounted_cpu_ns > MAX(process->cpu_ns / 50, NS_PER_SECOND / 500))
        add_time(&grid, process->unaccounted_cpu_ns, "unaccounted CPU time", "");
    grid_write(&grid);
}

static void write_marker_cost(struct writer *writer)
{
    const struct report *report = writer->report;
    const struct marker_cost *cost = &report->marker_cost;
    const char *taken_out = "";
    for (size_t i = 0; cost->subtracted && i < report->event_count; i++)
        if (cost->subtracted[i])
            taken_out = arena_format(
                writer->scratch, "%s%s %s %s", taken_out, *taken_out ? "," : "; taken out of each:",
                figure_amount(writer, (double)cost->subtracted[i], report->events[i].unit),
                report->events[i].name);
    text_write_line(writer, "markers: ",
                    arena_format(writer->scratch, "%s a pair (%s)%s",
                                 figure_amount(writer, cost->pair_ns, "ns"), cost->read_path,
                                 taken_out));
}

/* One line for neighbours that share their reason. Returns the first one after them. */
static const struct dropped *write_dropped_alike(struct writer *writer, const struct dropped *first)
{
    const struct dropped *next = first;
    size_t width = 0, unnamed = 0;
    out_text(writer->out, "  dropped: ");
    for (; next && strcmp(next->reason, first->reason) == 0; next = next->next) {
        if (width > NAMES_WIDTH && !writer->unabridged) {
            unnamed++;
            continue;
        }
        out_text(writer->out, next == first ? "" : ", ");
        width += 2 + escape_terminal(writer->out, next->name, NAMES_WIDTH);
    }
    if (unnamed)
        out_format(writer->out, " and %zu more", unnamed);
    out_text(writer->out, ": ");
    escape_terminal(writer->out, first->reason, SIZE_MAX);
    out_char(writer->out, '\n');
    return next;
}

static void write_dropped(struct writer *writer, size_t limit)
{
    const struct dropped *dropped = writer->report->dropped;
    for (size_t lines = 0; dropped && lines < limit; lines++)
        dropped = write_dropped_alike(writer, dropped);
    size_t left = 0;
    for (; dropped; dropped = dropped->next)
        left++;
    text_write_left_out(writer, left, "more dropped name");
}

void text_write_notes(struct writer *writer)
{
    const struct report *report = writer->report;
    size_t limit = writer->unabridged ? SIZE_MAX : NOTE_LIMIT;
    if (report->marker_cost.read_path || report->dropped || report->warning_count || report->advice)
        out_char(writer->out, '\n');
    if (report->marker_cost.read_path)
        write_marker_cost(writer);
    write_dropped(writer, limit);
    size_t shown = MIN(report->warning_count, limit);
    for (size_t i = 0; i < shown; i++)
        text_write_line(writer, "warning: ", report->warnings[i]);
    text_write_left_out(writer, report->warning_count - shown, "more warning");
    if (report->advice)
        text_write_line(writer, "advice: ", report->advice);
}

void text_write(struct writer *writer)
{
    text_write_title(writer, text_identity(writer, &writer->report->process));
    text_write_totals(writer, NULL);
    text_write_threads(writer);
    text_write_regions(writer);
    text_write_notes(writer);
}
