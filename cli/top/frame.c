#include "top/frame.h"

#include "merge/regions.h"
#include "read/parse.h"
#include "report/figures.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_HEIGHT = 48, LINES_BESIDE_ROWS = 12, FEWEST_ROWS = 3 };

/* What happened between two reports of one image. */
struct interval {
    struct report now, then;
    double seconds;
    struct interval *next;
};

/* A thread or a region. */
struct row {
    const char *name, *id;
    double share, calls; /* of the interval: a thread's CPU time, a region's wall time */
    double *rates;       /* for each of the frame's events */
    bool *is_estimate;   /* likewise */
};

struct frame {
    struct arena arena;
    struct writer writer; /* its report is the first image's, whose events are the columns */
    struct interval *intervals;
    struct ranked *rows;
    size_t row_count, row_limit;
};

static bool load(struct arena *arena, const struct document *document, struct report *report)
{
    struct cursor cursor = {.arena = arena};
    parse_identity(&cursor, document, report);
    struct event_map map = parse_events(&cursor, document, report);
    parse_body(&cursor, document, &map, report);
    return document_check(document, &cursor);
}

static bool load_intervals(struct frame *frame, const struct followed *followed)
{
    for (struct interval **link = &frame->intervals; followed; followed = followed->next) {
        struct interval *interval = *link = CLI_NEW(&frame->arena, struct interval, 1);
        if (!load(&frame->arena, &followed->latest, &interval->now) ||
            (followed->previous.text && !load(&frame->arena, &followed->previous, &interval->then)))
            return false;
        if (interval->then.event_count != interval->now.event_count)
            interval->then = (struct report){0};
        interval->seconds =
            ((double)interval->now.process.wall_ns - (double)interval->then.process.wall_ns) /
            NS_PER_SECOND;
        link = &interval->next;
    }
    return true;
}

/* A total steps back when its region is reset, or when an estimate is corrected. */
static double rate(const struct interval *interval, uint64_t now, uint64_t then)
{
    return now >= then && interval->seconds > 0 ? (double)(now - then) / interval->seconds : NAN;
}

static struct row *add_row(struct frame *frame, const struct interval *interval, const char *name,
                           uint64_t now_ns, uint64_t then_ns)
{
    struct row *row = CLI_NEW(&frame->arena, struct row, 1);
    const struct report_process *process = &interval->now.process;
    row->name = name;
    row->id = frame->intervals->next ? arena_format(&frame->arena, "%d", process->pid) : "";
    row->share = now_ns ? rate(interval, now_ns, then_ns) / NS_PER_SECOND : NAN;
    row->rates = CLI_NEW(&frame->arena, double, frame->writer.report->event_count);
    row->is_estimate = CLI_NEW(&frame->arena, bool, frame->writer.report->event_count);
    for (size_t i = 0; i < frame->writer.report->event_count; i++)
        row->rates[i] = NAN;
    uint64_t size = isnan(row->share) ? 0 : (uint64_t)MIN(row->share * 1e9, 1e18);
    frame->rows = array_grow(frame->rows, frame->row_count, sizeof *frame->rows);
    frame->rows[frame->row_count] = (struct ranked){size, frame->row_count, row};
    frame->row_count++;
    return row;
}

static void set_rate(const struct frame *frame, const struct interval *interval, struct row *row,
                     size_t event, const struct count *now, const struct count *then)
{
    size_t measure = measure_named(frame->writer.report, interval->now.events[event].name);
    if (!measure || measure == NO_MEASURE || !now->known)
        return;
    row->rates[measure - 1] = rate(interval, now->value, then ? then->value : 0);
    row->is_estimate[measure - 1] = count_is_estimate(now) && !isnan(row->rates[measure - 1]);
}

static void add_counts(struct frame *frame, const struct interval *interval,
                       const struct report_thread *now, const struct report_thread *then)
{
    struct row *row = add_row(frame, interval, now->name, now->cpu_ns, then ? then->cpu_ns : 0);
    row->id = now->tid ? arena_format(&frame->arena, "%d", now->tid) : "";
    for (size_t i = 0; i < interval->now.event_count; i++)
        set_rate(frame, interval, row, i, &now->counts[i], then ? &then->counts[i] : NULL);
}

static bool has_tid(const void *row, const void *tid)
{
    return ((const struct report_thread *)row)->tid == *(const int *)tid;
}

/* A row of many ended threads takes in old counts as well, so it has no rate. */
static void add_threads(struct frame *frame, const struct interval *interval)
{
    struct table earlier = {0};
    for (struct report_thread *row = interval->then.threads; row; row = row->next)
        if (row->tid)
            table_add(&earlier, &frame->arena, hash_word(0, row->tid), row);
    for (const struct report_thread *row = interval->now.threads; row; row = row->next)
        if (row->tid)
            add_counts(frame, interval, row,
                       table_find(&earlier, hash_word(0, row->tid), has_tid, &row->tid));
}

static struct report_thread whole_process(const struct report *report)
{
    return (struct report_thread){.tid = report->process.pid,
                                  .name = program_name(&report->process),
                                  .cpu_ns = report->process.cpu_ns,
                                  .counts = report->counts};
}

static void add_process(struct frame *frame, const struct interval *interval)
{
    struct report_thread now = whole_process(&interval->now), then = whole_process(&interval->then);
    add_counts(frame, interval, &now, then.counts ? &then : NULL);
}

static void add_regions(struct frame *frame, const struct interval *interval)
{
    struct report_tree earlier = interval->then.regions;
    struct report_region *place = NULL;
    report_tree_foreach (now, &interval->now.regions) {
        const struct report_region *then = tree_counterpart(&earlier, NULL, &place, now);
        struct row *row = add_row(frame, interval, region_path_text(&frame->arena, now),
                                  now->wall.total.value, then ? then->wall.total.value : 0);
        row->calls = rate(interval, now->calls, then ? then->calls : 0);
        for (size_t i = 0; i < interval->now.event_count; i++)
            set_rate(frame, interval, row, i, &now->events[i].total,
                     then ? &then->events[i].total : NULL);
    }
}

static void add_cells(struct grid *grid, const struct row *row, bool has_calls)
{
    struct writer *writer = grid->writer;
    grid_add(grid, row->name);
    grid_add(grid, row->id);
    grid_add(grid,
             isnan(row->share) ? "n/a" : arena_format(writer->scratch, "%.1f%%", 100 * row->share));
    grid_add(grid, has_calls ? figure_amount(writer, row->calls, "") : "");
    for (size_t i = 0; i < writer->report->event_count; i++)
        grid_add(grid,
                 figure_marked(writer,
                               figure_amount(writer, row->rates[i], writer->report->events[i].unit),
                               row->is_estimate[i]));
}

static void write_table(struct frame *frame, const char *noun, const char *id, const char *share,
                        void (*add_rows)(struct frame *, const struct interval *))
{
    struct writer *writer = &frame->writer;
    frame->row_count = 0;
    for (const struct interval *interval = frame->intervals; interval; interval = interval->next)
        add_rows(frame, interval);
    if (!frame->row_count)
        return;
    rank_by_size(frame->rows, frame->row_count);
    struct grid grid = grid_new(writer, (const char *[]){noun, id, share, "calls/s", NULL},
                                writer->report->event_count);
    for (size_t i = 0; i < writer->report->event_count; i++)
        grid_add(&grid, arena_format(&frame->arena, "%s/s", writer->report->events[i].name));
    size_t shown = MIN(frame->row_count, frame->row_limit);
    for (size_t i = 0; i < shown; i++)
        add_cells(&grid, frame->rows[i].item, add_rows == add_regions);
    grid_write(&grid);
    if (shown < frame->row_count)
        out_format(writer->out, "  ... and %zu more\n", frame->row_count - shown);
}

static void write_tables(struct frame *frame, size_t height)
{
    struct writer *writer = &frame->writer;
    const struct interval *first = frame->intervals;
    size_t rows = text_row_limit(writer, MAX(height, LINES_BESIDE_ROWS) - LINES_BESIDE_ROWS);
    frame->row_limit = MAX(rows / (first->next ? 3 : 2), FEWEST_ROWS);
    text_write_title(
        writer, arena_format(&frame->arena, "%s; the %s up to %s",
                             text_identity(writer, &first->now.process),
                             figure_amount(writer, MAX(first->seconds, 0) * NS_PER_SECOND, "ns"),
                             figure_amount(writer, (double)first->now.process.wall_ns, "ns")));
    write_table(frame, "process", "pid", "CPU", add_process);
    write_table(frame, "thread", "tid", "CPU", add_threads);
    write_table(frame, "region", "pid", "wall", add_regions);
}

bool frame_write(struct destination *destination, const struct followed *first)
{
    struct frame frame = {0};
    bool is_loaded = load_intervals(&frame, first);
    if (is_loaded && frame.intervals) {
        destination_start_writer(destination, &frame.writer, &frame.arena, &frame.intervals->now);
        write_tables(&frame, destination->height ?: USUAL_HEIGHT);
    }
    free(frame.rows);
    arena_release(&frame.arena);
    return is_loaded;
}
