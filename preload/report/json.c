#include "report/json.h"

#include "report/escape.h"

#include <math.h>

void json_start_item(struct writer *writer, bool is_first)
{
    if (!is_first)
        out_char(writer->out, ',');
    if (!writer->one_line)
        out_char(writer->out, '\n');
}

void json_start_member(struct writer *writer, const char *key)
{
    json_start_item(writer, false);
    json_write_key(writer->out, true, key);
}

void json_write_key(struct out *out, bool is_first, const char *key)
{
    if (!is_first)
        out_char(out, ',');
    escape_json(out, key);
    out_char(out, ':');
}

void json_write_real(struct out *out, double value)
{
    if (isfinite(value))
        write_real(out, value);
    else
        out_text(out, "null");
}

/* Inlined, the length of `before` is a constant: these make up most of a large report. */
ALWAYS_INLINE void put_integer(struct out *out, const char *before, bool known, uint64_t value)
{
    out_text(out, before);
    if (known)
        out_u64(out, value);
    else
        out_text(out, "null");
}

static void put_string(struct out *out, const char *before, const char *text)
{
    out_text(out, before);
    escape_json(out, text);
}

static void put_strings(struct out *out, const char *const *texts, size_t count)
{
    out_char(out, '[');
    for (size_t i = 0; i < count; i++)
        put_string(out, i ? "," : "", texts[i]);
    out_char(out, ']');
}

static void put_histogram(struct out *out, const struct histogram_bin *bins, size_t count)
{
    out_text(out, ",\"histogram\":[");
    for (size_t i = 0; i < count; i++) {
        if (i)
            out_char(out, ',');
        put_integer(out, "[", true, bins[i].value);
        put_integer(out, ",", true, bins[i].count);
        out_char(out, ']');
    }
    out_char(out, ']');
}

static void put_stats(struct writer *writer, const struct stats *stats)
{
    struct out *out = writer->out;
    struct distribution calls = writer_distribution(writer, stats);
    bool sampled = calls.is_known;
    put_integer(out, "{\"total\":", stats->total.known, stats->total.value);
    put_integer(out, ",\"self\":", stats->total.known, stats->self);
    put_integer(out, ",\"min\":", sampled, stats->min);
    put_integer(out, ",\"max\":", sampled, stats->max);
    out_text(out, ",\"mean\":");
    json_write_real(out, sampled ? stats->mean : NAN);
    out_text(out, ",\"stddev\":");
    json_write_real(out, sampled ? stats_stddev(stats) : NAN);
    put_integer(out, ",\"p50\":", calls.has_percentiles, calls.p50);
    put_integer(out, ",\"p99\":", calls.has_percentiles, calls.p99);
    put_integer(out, ",\"samples\":", true, sampled ? stats->samples : 0);
    out_text(out, ",\"running\":");
    write_running_share(out, &stats->total);
    put_histogram(out, calls.bins, calls.bin_count);
    out_char(out, '}');
}

static void put_metrics(struct writer *writer)
{
    out_text(writer->out, ",\"metrics\":{");
    for (size_t i = 0; i < writer->report->metric_count; i++) {
        json_write_key(writer->out, i == 0, writer->report->metrics[i].name);
        json_write_real(writer->out, writer_metric(writer, i));
    }
    out_char(writer->out, '}');
}

void json_write_path(struct writer *writer, const struct report_region *region)
{
    const char *const *path = writer_path(writer, region);
    put_strings(writer->out, path, path ? region->depth + 1 : 0);
}

static void put_region(struct writer *writer, const struct report_region *region)
{
    struct out *out = writer->out;
    out_text(out, "{\"path\":");
    json_write_path(writer, region);
    put_integer(out, ",\"calls\":", true, region->calls);
    out_text(out, ",\"wall_ns\":");
    put_stats(writer, &region->wall);
    out_text(out, ",\"counts\":{");
    for (size_t i = 0; i < writer->report->event_count; i++) {
        json_write_key(out, i == 0, writer->report->events[i].name);
        put_stats(writer, &region->events[i]);
    }
    out_char(out, '}');
    writer_select_region(writer, region);
    put_metrics(writer);
    out_char(out, '}');
}

static void put_regions(struct writer *writer, const struct report_tree *tree)
{
    json_start_member(writer, "regions");
    out_char(writer->out, '[');
    report_tree_foreach (region, tree) {
        json_start_item(writer, region == tree->first);
        put_region(writer, region);
    }
    out_char(writer->out, ']');
}

static void put_counts(struct writer *writer, const struct count *counts, uint64_t wall_ns)
{
    struct out *out = writer->out;
    const struct report *report = writer->report;
    out_text(out, "\"counts\":{");
    for (size_t i = 0; i < report->event_count; i++) {
        json_write_key(out, i == 0, report->events[i].name);
        put_integer(out, "", counts[i].known, counts[i].value);
    }
    out_text(out, "},\"running\":{");
    for (size_t i = 0; i < report->event_count; i++) {
        json_write_key(out, i == 0, report->events[i].name);
        write_running_share(out, &counts[i]);
    }
    out_char(out, '}');
    writer_select_counts(writer, counts, wall_ns);
    put_metrics(writer);
}

void json_write_row(struct writer *writer, const struct report_thread *row)
{
    put_integer(writer->out, "\"cpu_ns\":", row->cpu_ns, row->cpu_ns);
    put_integer(writer->out, ",\"wall_ns\":", row->wall_ns, row->wall_ns);
    out_char(writer->out, ',');
    put_counts(writer, row->counts, row->wall_ns);
}

static void put_threads(struct writer *writer)
{
    struct out *out = writer->out;
    json_start_member(writer, "threads");
    out_char(out, '[');
    for (const struct report_thread *row = writer->report->threads; row; row = row->next) {
        json_start_item(writer, row == writer->report->threads);
        put_integer(out, "{\"tid\":", row->tid > 0, row->tid);
        put_string(out, ",\"name\":", row->name);
        put_integer(out, ",\"thread_count\":", true, row->thread_count);
        put_string(out, ",\"note\":", row->note);
        out_char(out, ',');
        json_write_row(writer, row);
        if (writer->is_terse && row->regions.first == writer->report->regions.first)
            out_text(out, ",\"regions\":null");
        else
            put_regions(writer, &row->regions);
        out_char(out, '}');
    }
    out_char(out, ']');
}

void json_write_process(struct out *out, const struct report_process *process)
{
    size_t words = 0;
    while (process->command && process->command[words])
        words++;
    put_integer(out, "\"pid\":", process->pid > 0, process->pid);
    put_integer(out, ",\"ppid\":", process->pid > 0, process->ppid);
    put_string(out, ",\"host\":", process->host);
    put_integer(out, ",\"rank\":", process->rank >= 0, process->rank);
    out_text(out, ",\"command\":");
    put_strings(out, process->command, words);
    put_integer(out, ",\"start_ns\":", process->start_ns, process->start_ns);
    put_integer(out, ",\"wall_ns\":", true, process->wall_ns);
    put_integer(out, ",\"cpu_ns\":", process->cpu_ns, process->cpu_ns);
    put_integer(out, ",\"unaccounted_cpu_ns\":", process->cpu_ns, process->unaccounted_cpu_ns);
    put_integer(out, ",\"setup_cpu_ns\":", process->cpu_ns, process->setup_cpu_ns);
    out_text(out, process->is_secondary ? ",\"secondary\":true" : ",\"secondary\":false");
    put_string(out, ",\"ended\":", ending_names[process->ended]);
    put_integer(out, ",\"status\":", process->status >= 0, process->status);
}

static void put_events(struct writer *writer)
{
    struct out *out = writer->out;
    json_start_member(writer, "events");
    out_char(out, '[');
    for (size_t i = 0; i < writer->report->event_count; i++) {
        const struct event_label *event = &writer->report->events[i];
        json_start_item(writer, i == 0);
        put_string(out, "{\"name\":", event->name);
        put_string(out, ",\"unit\":", event->unit);
        put_string(out, ",\"description\":", event->description);
        put_string(out, ",\"source\":", source_names[event->source]);
        put_string(out, ",\"scope\":", scope_names[event->scope]);
        out_text(out, ",\"running\":");
        write_running_share(out, &writer->report->counts[i]);
        out_char(out, '}');
    }
    out_char(out, ']');
}

static void put_formulas(struct writer *writer)
{
    struct out *out = writer->out;
    json_start_member(writer, "formulas");
    out_char(out, '[');
    for (size_t i = 0; i < writer->report->metric_count; i++) {
        const struct metric *metric = &writer->report->metrics[i];
        json_start_item(writer, i == 0);
        put_string(out, "{\"name\":", metric->name);
        put_string(out, ",\"formula\":", metric->formula);
        put_string(out, ",\"unit\":", metric->unit);
        out_char(out, '}');
    }
    out_char(out, ']');
}

static void put_notes(struct writer *writer)
{
    struct out *out = writer->out;
    const struct report *report = writer->report;
    json_start_member(writer, "dropped");
    out_char(out, '[');
    for (const struct dropped *dropped = report->dropped; dropped; dropped = dropped->next) {
        json_start_item(writer, dropped == report->dropped);
        put_string(out, "{\"name\":", dropped->name);
        put_string(out, ",\"reason\":", dropped->reason);
        out_char(out, '}');
    }
    out_char(out, ']');
    json_start_member(writer, "warnings");
    put_strings(out, report->warnings, report->warning_count);
    json_start_member(writer, "advice");
    escape_json(out, report->advice);
}

static void put_marker_cost(struct writer *writer, const struct marker_cost *cost)
{
    struct out *out = writer->out;
    json_start_member(writer, "marker_cost");
    if (!cost->read_path) {
        out_text(out, "null");
        return;
    }
    put_string(out, "{\"read_path\":", cost->read_path);
    out_text(out, ",\"pair_ns\":");
    json_write_real(out, cost->pair_ns);
    out_text(out, ",\"subtracted\":{");
    for (size_t i = 0; i < writer->report->event_count; i++) {
        json_write_key(out, i == 0, writer->report->events[i].name);
        out_u64(out, cost->subtracted ? cost->subtracted[i] : 0);
    }
    out_text(out, "}}");
}

void json_write_members(struct writer *writer)
{
    struct out *out = writer->out;
    const struct report *report = writer->report;
    put_integer(out, "\"schema\":", true, REPORT_SCHEMA);
    put_string(out, ",\"run\":", report->run);
    put_integer(out, ",\"sequence\":", true, report->sequence);
    json_start_member(writer, "process");
    out_char(out, '{');
    json_write_process(out, &report->process);
    out_char(out, '}');
    put_events(writer);
    put_formulas(writer);
    put_notes(writer);
    put_marker_cost(writer, &report->marker_cost);
    json_start_item(writer, false);
    put_counts(writer, report->counts, report->process.wall_ns);
    put_regions(writer, &report->regions);
    put_threads(writer);
}
