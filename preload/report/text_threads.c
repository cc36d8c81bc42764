/* The text report's table of threads. */
#include "report/figures.h"
#include "report/text.h"

enum {
    THREAD_LIMIT = 12,
    IDLE_RATIO = 100, /* a thread is idle if the busiest used this many times its CPU time */
    FEWEST_FOLDED = 3,
};

struct thread_table {
    struct grid grid;
    bool has_cpu_column;
    const char *notes[9]; /* the different ones; rows refer to them by number */
    size_t note_count;
};

static const char *note_mark(struct thread_table *table, const char *note)
{
    if (!note)
        return "";
    size_t i = 0;
    while (i < table->note_count && strcmp(table->notes[i], note) != 0)
        i++;
    if (i == LENGTH_OF(table->notes))
        return "[?]";
    table->notes[i] = note;
    table->note_count = MAX(table->note_count, i + 1);
    return arena_format(table->grid.writer->scratch, "[%zu]", i + 1);
}

static void add_row(struct thread_table *table, const struct report_thread *row, const char *name,
                    const char *id)
{
    struct grid *grid = &table->grid;
    grid_add(grid, name);
    grid_add(grid, id);
    grid_add(grid, note_mark(table, row->note));
    grid_add(grid,
             table->has_cpu_column ? figure_amount(grid->writer, (double)row->cpu_ns, "ns") : "");
    figures_add_counts(grid, row->counts, row->wall_ns);
}

static void add_thread(struct thread_table *table, const struct report_thread *row)
{
    struct writer *writer = table->grid.writer;
    const char *id =
        row->thread_count > 1 ? figure_plural(writer, row->thread_count, "thread") : "";
    add_row(table, row, row->name,
            row->tid > 0 ? arena_format(writer->scratch, "%d", row->tid) : id);
}

/* One row for them all, unless they are too few to be worth hiding. */
static void add_folded(struct thread_table *table, const struct ranked *rows, size_t count,
                       const char *noun)
{
    struct writer *writer = table->grid.writer;
    if (count < FEWEST_FOLDED || writer->unabridged) {
        for (size_t i = 0; i < count; i++)
            add_thread(table, rows[i].item);
        return;
    }
    size_t event_count = writer->report->event_count;
    struct report_thread sum = {.counts = writer_alloc(writer, event_count * sizeof(struct count))};
    if (!sum.counts)
        return;
    for (size_t i = 0; i < count; i++) {
        const struct report_thread *row = rows[i].item;
        sum.thread_count += row->thread_count;
        sum.cpu_ns += row->cpu_ns;
        sum.wall_ns += row->wall_ns;
        sum.note = sum.note ?: row->note;
        for (size_t event = 0; event < event_count; event++)
            count_add(&sum.counts[event], &row->counts[event]);
    }
    add_row(table, &sum,
            arena_format(writer->scratch, "(%s)", figure_plural(writer, sum.thread_count, noun)),
            "");
}

size_t text_rank_rows(struct writer *writer, const struct report_thread *first,
                      struct ranked **rows)
{
    size_t count = 0;
    for (const struct report_thread *row = first; row; row = row->next)
        count++;
    if (!(*rows = writer_alloc(writer, count * sizeof **rows)))
        return 0;
    const struct report_thread *row = first;
    for (size_t i = 0; row; i++, row = row->next)
        (*rows)[i] = (struct ranked){row->cpu_ns, i, row};
    rank_by_size(*rows, count);
    return count;
}

void text_write_threads(struct writer *writer)
{
    const struct report *report = writer->report;
    if (!report->threads || (!report->threads->next && !report->threads->note))
        return;
    struct ranked *rows;
    size_t count = text_rank_rows(writer, report->threads, &rows), busy = 0;
    while (busy < count && rows[busy].size >= rows[0].size / IDLE_RATIO)
        busy++;
    size_t shown = MIN(busy, text_row_limit(writer, THREAD_LIMIT));
    struct thread_table table = {
        .grid =
            figures_new_grid(writer, (const char *[]){"thread", "tid", "note", "CPU time", NULL}),
        .has_cpu_column = !text_task_clock(report) && count && rows[0].size};
    for (size_t i = 0; i < shown; i++)
        add_thread(&table, rows[i].item);
    add_folded(&table, rows + shown, busy - shown, "more thread");
    add_folded(&table, rows + busy, count - busy, "idle thread");
    grid_write(&table.grid);
    for (size_t i = 0; i < table.note_count; i++)
        text_write_line(writer, arena_format(writer->scratch, "[%zu] ", i + 1), table.notes[i]);
}
