#include "report/figures.h"

#include <math.h>

enum { DEEPEST_INDENT = 10 };

const char *figure_exact(struct writer *writer, uint64_t value)
{
    char text[32], *first = text + sizeof text;
    *--first = '\0';
    for (int digits = 0; value || !digits; digits++, value /= 10) {
        if (digits && digits % 3 == 0)
            *--first = ',';
        *--first = (char)('0' + value % 10);
    }
    return arena_format(writer->scratch, "%s", first);
}

static int decimals_for_three_digits(double value)
{
    double size = __builtin_fabs(value), limit = 99.95;
    int decimals = 0;
    for (; size != 0 && size < limit && decimals < 9; decimals++)
        limit /= 10;
    return decimals;
}

/* The value in the largest of the units, each a thousand of the one before, that leaves it >= 1. */
static const char *scaled(struct writer *writer, double value, const char *const *units,
                          int more_digits)
{
    for (; __builtin_fabs(value) >= 999.5 && units[1]; units++)
        value /= 1000;
    return arena_format(writer->scratch, "%.*f %s", decimals_for_three_digits(value) + more_digits,
                        value, *units);
}

static const char *fraction(struct writer *writer, double value)
{
    return arena_format(writer->scratch, "%.*f", decimals_for_three_digits(value), value);
}

const char *figure_amount(struct writer *writer, double value, const char *unit)
{
    static const char *const times[] = {"ns", "us", "ms", "s", NULL};
    static const char *const multiples[] = {"", "k", "M", "G", "T", "P", "E", NULL};
    if (!isfinite(value))
        return "n/a";
    bool is_time = strcmp(unit, "ns") == 0;
    if (value >= (is_time ? 999.5 : 1e7))
        return scaled(writer, value, is_time ? times : multiples, !is_time);
    if (is_time)
        return arena_format(writer->scratch, "%.0f ns", value);
    if (value < 100 && value != (double)(uint64_t)value)
        return fraction(writer, value);
    return figure_exact(writer, (uint64_t)(value + 0.5));
}

const char *figure_ratio(struct writer *writer, double value, const char *unit)
{
    if (!isfinite(value))
        return "n/a";
    const char *number = value >= 1000 ? figure_amount(writer, value, "") : fraction(writer, value);
    return arena_format(writer->scratch, "%s%s%s", number, *unit && *unit != '%' ? " " : "", unit);
}

const char *figure_marked(struct writer *writer, const char *figure, bool is_estimate)
{
    return is_estimate ? arena_format(writer->scratch, "~%s", figure) : figure;
}

const char *figure_count(struct writer *writer, const struct count *count, const char *unit)
{
    const char *amount = figure_amount(writer, count_as_input(count), unit);
    if (!count_is_estimate(count))
        return amount;
    double percent = 100 * count_running_share(count);
    return arena_format(writer->scratch, "~%s (%s%.0f%%)", amount, percent < 1 ? "<" : "",
                        MIN(MAX(percent, 1), 99));
}

const char *figure_metric(struct writer *writer, size_t metric)
{
    const char *unit = writer->report->metrics[metric].unit;
    double value = writer_metric(writer, metric);
    return figure_marked(writer, figure_ratio(writer, value, unit),
                         !isnan(value) && writer_metric_is_estimate(writer, metric));
}

const char *figure_plural(struct writer *writer, uint64_t count, const char *noun)
{
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return arena_format(writer->scratch, "%s %s%s", figure_exact(writer, count), noun,
                        count == 1 ? "" : ending);
}

const char *figure_region_name(struct writer *writer, const struct report_region *region)
{
    static const char spaces[2 * DEEPEST_INDENT + 1] = "                    ";
    const char *name = *region->name ? region->name : "\"\"";
    if (region->depth > DEEPEST_INDENT)
        return arena_format(writer->scratch, "%s[%zu] %s", spaces, region->depth, name);
    return arena_format(writer->scratch, "%.*s%s", 2 * (int)region->depth, spaces, name);
}

struct grid figures_new_grid(struct writer *writer, const char *const *headings)
{
    const struct report *report = writer->report;
    struct grid grid = grid_new(writer, headings, report->event_count + report->metric_count);
    for (size_t i = 0; i < report->event_count; i++)
        grid_add(&grid, report->events[i].name);
    for (size_t i = 0; i < report->metric_count; i++)
        grid_add(&grid, report->metrics[i].name);
    return grid;
}

/* An unknown metric stays blank, so that one that no row has takes no column. */
static void add_metrics(struct grid *grid)
{
    struct writer *writer = grid->writer;
    for (size_t i = 0; i < writer->report->metric_count; i++) {
        bool known = !isnan(writer_metric(writer, i));
        grid_add(grid, known ? figure_metric(writer, i) : "");
    }
}

void figures_add_counts(struct grid *grid, const struct count *counts, uint64_t wall_ns)
{
    const struct report *report = grid->writer->report;
    for (size_t i = 0; i < report->event_count; i++)
        grid_add(grid, figure_count(grid->writer, &counts[i], report->events[i].unit));
    writer_select_counts(grid->writer, counts, wall_ns);
    add_metrics(grid);
}

void figures_add_region(struct grid *grid, const struct report_region *region)
{
    const struct report *report = grid->writer->report;
    for (size_t i = 0; i < report->event_count; i++)
        grid_add(grid,
                 figure_count(grid->writer, &region->events[i].total, report->events[i].unit));
    writer_select_region(grid->writer, region);
    add_metrics(grid);
}
