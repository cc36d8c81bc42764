/* A merged report as JSON: a process's report, with the member "merged" added. */
#include "report/json.h"

#include "report/escape.h"
#include "show/formats.h"

static void put_real(struct out *out, const char *key, double value)
{
    json_write_key(out, false, key);
    json_write_real(out, value);
}

static void put_spread_stats(struct out *out, const struct stats *stats, bool is_of_ranks)
{
    if (!stats->samples) {
        out_text(out, "null");
        return;
    }
    out_format(out, "{\"samples\":%lu,\"total\":%lu,\"min\":%lu,\"max\":%lu", stats->samples,
               stats->total.value, stats->min, stats->max);
    put_real(out, "mean", stats->mean);
    put_real(out, "stddev", spread_stddev(stats));
    if (is_of_ranks) {
        put_real(out, "imbalance", spread_imbalance(stats));
        out_format(out, ",\"max_rank\":%lu", stats->self);
    } else {
        put_real(out, "ci95", spread_margin(stats));
    }
    out_text(out, ",\"running\":");
    write_running_share(out, &stats->total);
    out_char(out, '}');
}

static void put_spread_figures(struct writer *writer, const struct report_region *region,
                               bool is_of_ranks)
{
    struct out *out = writer->out;
    out_text(out, ",\"wall_ns\":");
    put_spread_stats(out, &region->wall, is_of_ranks);
    out_text(out, ",\"counts\":{");
    for (size_t i = 0; i < writer->report->event_count; i++) {
        json_write_key(out, i == 0, writer->report->events[i].name);
        put_spread_stats(out, &region->events[i], is_of_ranks);
    }
    out_text(out, "}}");
}

static void put_spread(struct writer *writer, const struct spread *spread, bool is_of_ranks)
{
    struct out *out = writer->out;
    json_start_member(writer, is_of_ranks ? "ranks" : "repeats");
    if (spread_size(spread) < (is_of_ranks ? 1 : 2)) {
        out_text(out, "null");
        return;
    }
    out_text(out, "[{\"path\":[]");
    put_spread_figures(writer, spread->totals, is_of_ranks);
    report_tree_foreach (region, &spread->regions) {
        json_start_item(writer, false);
        out_text(out, "{\"path\":");
        json_write_path(writer, region);
        put_spread_figures(writer, region, is_of_ranks);
    }
    out_char(out, ']');
}

static void put_programs(struct writer *writer, const struct report_thread *programs)
{
    struct out *out = writer->out;
    json_start_member(writer, "programs");
    out_char(out, '[');
    for (const struct report_thread *row = programs; row; row = row->next) {
        json_start_item(writer, row == programs);
        out_text(out, "{\"name\":");
        escape_json(out, row->name);
        out_format(out, ",\"processes\":%lu,", row->thread_count);
        json_write_row(writer, row);
        out_char(out, '}');
    }
    out_char(out, ']');
}

static void put_images(struct writer *writer, const struct image *images)
{
    struct out *out = writer->out;
    json_start_member(writer, "processes");
    out_char(out, '[');
    for (const struct image *image = images; image; image = image->next) {
        struct report_process process = image->process;
        process.command = (const char *[]){process.command[0], NULL};
        json_start_item(writer, image == images);
        out_text(out, "{\"run\":");
        escape_json(out, image->run);
        out_char(out, ',');
        json_write_process(out, &process);
        out_char(out, '}');
    }
    out_char(out, ']');
}

static void put_partial(struct writer *writer, const bool *is_partial)
{
    const char *separator = "";
    out_text(writer->out, ",\"partial\":[");
    for (size_t i = 0; i < writer->report->event_count; i++)
        if (is_partial[i]) {
            out_text(writer->out, separator);
            escape_json(writer->out, writer->report->events[i].name);
            separator = ",";
        }
    out_char(writer->out, ']');
}

void show_json(struct writer *writer, const struct merged *merged)
{
    struct out *out = writer->out;
    out_char(out, '{');
    json_write_members(writer);
    json_start_member(writer, "merged");
    out_format(out, "{\"runs\":%zu,\"cut_reports\":%zu", merged->run_count, merged->cut_count);
    put_partial(writer, merged->is_partial);
    put_programs(writer, merged->programs);
    put_spread(writer, &merged->ranks, true);
    put_spread(writer, &merged->repeats, false);
    put_images(writer, merged->images);
    out_text(out, "}}\n");
}
