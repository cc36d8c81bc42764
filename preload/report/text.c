#include "report/text.h"

#include "report/escape.h"
#include "report/figures.h"

enum { COMMAND_WIDTH = 64, NOTE_LIMIT = 8, NAMES_WIDTH = 200, COLUMNS_IN_A_BLOCK = 8 };

size_t text_row_limit(const struct writer *writer, size_t usual)
{
    size_t columns = writer->report->event_count + writer->report->metric_count;
    size_t blocks = 1 + columns / COLUMNS_IN_A_BLOCK;
    return writer->unabridged ? SIZE_MAX : MAX(usual / blocks, usual / 3);
}

const struct count *text_task_clock(const struct report *report)
{
    for (size_t i = 0; i < report->event_count; i++)
        if (strcmp(report->events[i].name, "task-clock") == 0)
            return &report->counts[i];
    return NULL;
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
