#include "report/writer.h"

#include <errno.h>
#include <math.h>

const struct event_label wall_label = {.name = "wall_ns", .unit = "ns"};
const char *const ending_names[] = {[ENDED_EXIT] = "exit",
                                    [ENDED_SIGNAL] = "signal",
                                    [ENDED_EXEC] = "exec",
                                    [ENDED_RUNNING] = "running"};
const char *const source_names[] = {[SOURCE_PERF] = "perf", [SOURCE_RUSAGE] = "rusage"};
const char *const scope_names[] = {
    [SCOPE_ALL] = "all", [SCOPE_USER] = "user", [SCOPE_KERNEL] = "kernel"};

void *writer_alloc(struct writer *writer, size_t size)
{
    void *memory = arena_alloc(writer->scratch, size);
    if (!memory)
        writer->out->error = -ENOMEM;
    return memory;
}

bool writer_start(struct writer *writer, struct out *out, struct arena *scratch,
                  const struct report *report)
{
    *writer = (struct writer){.out = out, .scratch = scratch, .report = report};
    writer->values = writer_alloc(writer, report->event_count * sizeof(double));
    writer->exact_values = writer_alloc(writer, report->event_count * sizeof(double));
    return writer->values && writer->exact_values;
}

bool count_is_estimate(const struct count *count)
{
    return count->known && count->running_ns < count->enabled_ns;
}

static void select_count(struct writer *writer, size_t event, const struct count *count)
{
    writer->values[event] = count_as_input(count);
    writer->exact_values[event] = count_is_estimate(count) ? NAN : writer->values[event];
}

void writer_select_counts(struct writer *writer, const struct count *counts, uint64_t wall_ns)
{
    for (size_t i = 0; i < writer->report->event_count; i++)
        select_count(writer, i, &counts[i]);
    writer->inputs = (struct metric_inputs){writer->values, NAN, wall_ns ? (double)wall_ns : NAN};
}

void writer_select_region(struct writer *writer, const struct report_region *region)
{
    for (size_t i = 0; i < writer->report->event_count; i++)
        select_count(writer, i, &region->events[i].total);
    writer->inputs = (struct metric_inputs){writer->values, (double)region->calls,
                                            count_as_input(&region->wall.total)};
}

double writer_metric(const struct writer *writer, size_t metric)
{
    return metric_evaluate(&writer->report->metrics[metric], &writer->inputs);
}

bool writer_metric_is_estimate(const struct writer *writer, size_t metric)
{
    struct metric_inputs exact = writer->inputs;
    exact.events = writer->exact_values;
    return isnan(metric_evaluate(&writer->report->metrics[metric], &exact));
}

const char *const *writer_path(struct writer *writer, const struct report_region *region)
{
    if (region->depth >= writer->path_capacity) {
        size_t capacity = 2 * region->depth + 8;
        const char **path = writer_alloc(writer, capacity * sizeof *path);
        if (!path)
            return NULL;
        writer->path = path;
        writer->path_capacity = capacity;
    }
    for (; region; region = region->parent)
        writer->path[region->depth] = region->name;
    return writer->path;
}

static uint64_t quantile_of(const struct distribution *calls, const struct stats *stats,
                            double share)
{
    uint64_t value = histogram_quantile(calls->bins, calls->bin_count, share);
    return MIN(MAX(value, stats->min), stats->max);
}

struct distribution writer_distribution(struct writer *writer, const struct stats *stats)
{
    struct distribution calls = {.is_known = stats->total.known && stats->samples};
    calls.has_percentiles = calls.is_known && stats->percentiles != PERCENTILES_LOST;
    if (stats->percentiles == PERCENTILES_STATED) {
        calls.p50 = stats->stated.p50;
        calls.p99 = stats->stated.p99;
    } else if (calls.has_percentiles) {
        calls.bins = writer->bins =
            writer->bins ?: writer_alloc(writer, HISTOGRAM_MAX_BINS * sizeof *writer->bins);
        calls.bin_count = calls.bins ? histogram_bins(&stats->histogram, writer->bins) : 0;
        calls.p50 = quantile_of(&calls, stats, 0.5);
        calls.p99 = quantile_of(&calls, stats, 0.99);
    }
    return calls;
}

/* A number with at most that many decimals, and no zeros at their end. */
static void write_decimal(struct out *out, double value, int decimals)
{
    if (value >= 0 && value < 1e18 && value == (double)(uint64_t)value) {
        out_u64(out, (uint64_t)value);
        return;
    }
    char text[40];
    struct out digits = {.data = text, .capacity = sizeof text};
    out_fixed(&digits, value, decimals);
    if (decimals && __builtin_fabs(value) < 1e18) {
        while (text[digits.used - 1] == '0')
            digits.used--;
        digits.used -= text[digits.used - 1] == '.';
    }
    out_bytes(out, text, digits.used);
}

void write_real(struct out *out, double value)
{
    int exponent = 0;
    if (value != 0 && __builtin_fabs(value) < 1e-3)
        for (; __builtin_fabs(value) < 1; exponent--)
            value *= 10;
    double size = __builtin_fabs(value);
    write_decimal(out, value, size < 1 ? 9 : size < 1e3 || size >= 1e18 ? 6 : 3);
    if (exponent)
        out_format(out, "e%d", exponent);
}

void write_running_share(struct out *out, const struct count *count)
{
    double share = count_running_share(count);
    write_decimal(out, count_is_estimate(count) ? MIN(MAX(share, 1e-6), 1 - 1e-6) : share, 6);
}

const char *program_name(const struct report_process *process)
{
    const char *path = process->command && process->command[0] ? process->command[0] : "";
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
