#include "report/csv.h"

#include "report/escape.h"

#include <math.h>

enum { PREPARED_SIZE = 256 };

static const char heading[] = "run,sequence,host,pid,rank,program,level,tid,thread,region,calls,"
                              "kind,name,unit,source,scope,"
                              "total,running,self,min,max,mean,stddev,p50,p99,samples,note\n";
/* What ends a row after its total, and after its running share. */
static const char after_total[] = ",,,,,,,,,,", *const after_running = after_total + 1;

/* The parts as one field, joined with slashes. An apostrophe keeps a spreadsheet from running it.
 */
static void put_parts(struct out *out, const char *const *parts, size_t count)
{
    bool is_formula = looks_like_formula(parts[0]), needs_quotes = is_formula;
    for (size_t i = 0; i < count && !needs_quotes; i++)
        needs_quotes = needs_csv_quotes(parts[i]);
    if (needs_quotes)
        out_text(out, is_formula ? "\"'" : "\"");
    for (size_t i = 0; i < count; i++) {
        if (i)
            out_char(out, '/');
        escape_csv(out, parts[i]);
    }
    if (needs_quotes)
        out_char(out, '"');
}

/* Each of these writes the comma before its field. */
static void put_text(struct out *out, const char *text)
{
    out_char(out, ',');
    if (text && *text)
        put_parts(out, &text, 1);
}

static void put_integer(struct out *out, bool known, uint64_t value)
{
    out_char(out, ',');
    if (known)
        out_u64(out, value);
}

static void put_real(struct out *out, double value)
{
    out_char(out, ',');
    if (isfinite(value))
        write_real(out, value);
}

static void put_subject(struct writer *writer, struct out *out, const struct csv_subject *subject)
{
    const struct report_process *process = subject->process;
    const struct report_thread *thread = subject->thread;
    const struct report_region *region = subject->region;
    put_parts(out, (const char *[]){writer->report->run ?: ""}, 1);
    put_integer(out, true, writer->report->sequence);
    put_text(out, process->host);
    put_integer(out, process->pid > 0, process->pid);
    put_integer(out, process->rank >= 0, process->rank);
    put_text(out, program_name(process));
    put_text(out, subject->level);
    put_integer(out, thread && thread->tid > 0, thread ? thread->tid : 0);
    put_text(out, thread ? thread->name : NULL);
    out_char(out, ',');
    const char *const *path = region ? writer_path(writer, region) : NULL;
    if (path)
        put_parts(out, path, region->depth + 1);
    put_integer(out, region && !subject->is_spread, region ? region->calls : 0);
}

/* A region has several rows that begin alike, so their beginning is put together once. */
static void prepare(struct writer *writer, struct csv_subject *subject, char *buffer)
{
    struct out out = {.data = buffer, .capacity = PREPARED_SIZE};
    put_subject(writer, &out, subject);
    subject->prepared = buffer;
    subject->prepared_size = out.used < out.capacity ? out.used : 0;
}

static void start_row(struct writer *writer, const struct csv_subject *subject, const char *kind,
                      const struct event_label *label)
{
    struct out *out = writer->out;
    if (subject->prepared_size)
        out_bytes(out, subject->prepared, subject->prepared_size);
    else
        put_subject(writer, out, subject);
    out_char(out, ',');
    out_text(out, kind);
    put_text(out, label->name);
    put_text(out, label->unit);
    bool is_event = strcmp(kind, "event") == 0;
    out_char(out, ',');
    out_text(out, is_event ? source_names[label->source] : "");
    out_char(out, ',');
    out_text(out, is_event ? scope_names[label->scope] : "");
}

static void put_total(struct out *out, const struct count *count)
{
    put_integer(out, count->known, count->value);
    out_char(out, ',');
    write_running_share(out, count);
}

static void put_time(struct writer *writer, const struct csv_subject *subject, const char *name,
                     uint64_t ns)
{
    start_row(writer, subject, "time", &(struct event_label){.name = name, .unit = "ns"});
    out_format(writer->out, ",%lu,1%s\n", ns, after_running);
}

static void put_metrics(struct writer *writer, const struct csv_subject *subject)
{
    for (size_t i = 0; i < writer->report->metric_count; i++) {
        const struct metric *metric = &writer->report->metrics[i];
        double value = writer_metric(writer, i);
        start_row(writer, subject, "metric",
                  &(struct event_label){.name = metric->name, .unit = metric->unit});
        put_real(writer->out, value);
        out_text(writer->out, after_total);
        out_text(writer->out,
                 !isnan(value) && writer_metric_is_estimate(writer, i) ? "estimate\n" : "\n");
    }
}

void csv_write_counts(struct writer *writer, const struct csv_subject *subject,
                      const struct count *counts, uint64_t wall_ns)
{
    if (wall_ns)
        put_time(writer, subject, wall_label.name, wall_ns);
    for (size_t i = 0; i < writer->report->event_count; i++) {
        start_row(writer, subject, "event", &writer->report->events[i]);
        put_total(writer->out, &counts[i]);
        out_text(writer->out, after_running + 1);
        put_text(writer->out, subject->thread ? subject->thread->note : NULL);
        out_char(writer->out, '\n');
    }
    writer_select_counts(writer, counts, wall_ns);
    put_metrics(writer, subject);
}

static void put_stats(struct writer *writer, const struct stats *stats, bool of_calls)
{
    struct out *out = writer->out;
    struct distribution calls = writer_distribution(writer, stats);
    bool sampled = calls.is_known;
    put_total(out, &stats->total);
    put_integer(out, stats->total.known && of_calls, stats->self);
    put_integer(out, sampled, stats->min);
    put_integer(out, sampled, stats->max);
    put_real(out, sampled ? stats->mean : NAN);
    put_real(out, sampled ? stats_stddev(stats) : NAN);
    put_integer(out, calls.has_percentiles && of_calls, calls.p50);
    put_integer(out, calls.has_percentiles && of_calls, calls.p99);
    put_integer(out, true, sampled ? stats->samples : 0);
    out_text(out, ",\n");
}

void csv_write_stats(struct writer *writer, const struct csv_subject *subject,
                     const struct report_region *figures)
{
    start_row(writer, subject, "time", &wall_label);
    put_stats(writer, &figures->wall, !subject->is_spread);
    for (size_t i = 0; i < writer->report->event_count; i++) {
        start_row(writer, subject, "event", &writer->report->events[i]);
        put_stats(writer, &figures->events[i], !subject->is_spread);
    }
}

static void put_regions(struct writer *writer, struct csv_subject subject,
                        const struct report_tree *tree)
{
    subject.level = subject.thread ? "thread-region" : "region";
    char buffer[PREPARED_SIZE];
    report_tree_foreach (region, tree) {
        subject.region = region;
        prepare(writer, &subject, buffer);
        csv_write_stats(writer, &subject, region);
        writer_select_region(writer, region);
        put_metrics(writer, &subject);
    }
}

static void put_note(struct writer *writer, const struct csv_subject *subject, const char *kind,
                     const char *name, const char *note)
{
    start_row(writer, subject, kind, &(struct event_label){.name = name});
    out_text(writer->out, after_total);
    put_text(writer->out, note);
    out_char(writer->out, '\n');
}

static void put_notes(struct writer *writer, const struct csv_subject *subject)
{
    const struct report *report = writer->report;
    const struct report_process *process = &report->process;
    put_note(writer, subject, "ended", ending_names[process->ended],
             process->status < 0 ? "" : arena_format(writer->scratch, "%d", process->status));
    for (const struct dropped *dropped = report->dropped; dropped; dropped = dropped->next)
        put_note(writer, subject, "dropped", dropped->name, dropped->reason);
    for (size_t i = 0; i < report->warning_count; i++)
        put_note(writer, subject, "warning", NULL, report->warnings[i]);
    if (report->advice)
        put_note(writer, subject, "advice", NULL, report->advice);
}

void csv_write(struct writer *writer)
{
    const struct report *report = writer->report;
    const struct csv_subject process = {.level = "process", .process = &report->process};
    out_text(writer->out, heading);
    csv_write_counts(writer, &process, report->counts, report->process.wall_ns);
    if (report->process.cpu_ns) {
        put_time(writer, &process, "cpu_ns", report->process.cpu_ns);
        put_time(writer, &process, "unaccounted_cpu_ns", report->process.unaccounted_cpu_ns);
    }
    if (report->marker_cost.read_path)
        put_time(writer, &process, "marker_pair_ns", (uint64_t)(report->marker_cost.pair_ns + 0.5));
    put_regions(writer, process, &report->regions);
    for (const struct report_thread *row = report->threads; row; row = row->next) {
        const struct csv_subject thread = {
            .level = "thread", .process = &report->process, .thread = row};
        csv_write_counts(writer, &thread, row->counts, row->wall_ns);
        if (row->cpu_ns)
            put_time(writer, &thread, "cpu_ns", row->cpu_ns);
        put_regions(writer, thread, &row->regions);
    }
    put_notes(writer, &process);
}
