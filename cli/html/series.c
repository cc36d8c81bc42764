#include "html/series.h"

#include "cli.h"
#include "merge/state.h"
#include "report/json.h"
#include "report/text.h"

#include <errno.h>

enum {
    IMAGE_LIMIT = 8,
    REGION_LIMIT = 8,
    MOST_POINTS = 300,
    FEWEST_POINTS = 8,
    BYTES_FOR_AN_IMAGE = 32 << 20, /* of reports to read */
};

struct series {
    struct writer *writer;
    const struct merge *merge;
    const struct report_region **regions;
    size_t region_count;
};

static void put_count(struct out *out, const struct count *count)
{
    if (count->known)
        out_format(out, ",%lu", count->value);
    else
        out_text(out, ",null");
}

static void put_region(const struct series *series, const struct report_region *region)
{
    struct out *out = series->writer->out;
    out_format(out, ",[%lu", region ? region->wall.total.value : 0);
    for (size_t i = 0; i < series->writer->report->event_count; i++)
        put_count(out, region ? &region->events[i].total : &(struct count){.known = true});
    out_char(out, ']');
}

static void put_point(const struct series *series, struct report *report)
{
    struct out *out = series->writer->out;
    out_format(out, "[[%lu", report->process.wall_ns);
    for (size_t i = 0; i < report->event_count; i++)
        put_count(out, &report->counts[i]);
    out_char(out, ']');
    struct report_region *place = NULL;
    for (size_t i = 0; i < series->region_count; i++)
        put_region(series, tree_counterpart(&report->regions, NULL, &place, series->regions[i]));
    out_char(out, ']');
}

/* Reports are cumulative, so leaving some out only makes the intervals longer. */
static void put_points(const struct series *series, const struct entry *entry)
{
    struct writer *writer = series->writer;
    size_t affordable = BYTES_FOR_AN_IMAGE / entry->record->document.size;
    struct ranked *records = CLI_NEW(writer->scratch, struct ranked, entry->record_count);
    size_t count = 0;
    for (const struct record *record = entry->record; record; record = record->earlier, count++)
        records[count] = (struct ranked){UINT64_MAX - record->sequence, count, record};
    rank_by_size(records, count);
    size_t points = MIN(count, MIN(MAX(affordable, FEWEST_POINTS), MOST_POINTS));
    for (size_t i = 1; i <= points && !writer->out->error; i++) {
        struct arena arena = {0};
        struct merged loaded;
        json_start_item(writer, i == 1);
        if (record_load(series->merge, records[i * count / points - 1].item, &arena, &loaded))
            put_point(series, &loaded.report);
        else
            writer->out->error = -ECANCELED;
        arena_release(&arena);
    }
}

static void put_images(const struct series *series)
{
    struct writer *writer = series->writer;
    const struct merge *merge = series->merge;
    struct ranked *entries = CLI_NEW(writer->scratch, struct ranked, merge->entry_count);
    size_t count = 0;
    for (size_t i = 0; i < merge->entry_count; i++)
        if (merge->entries[i]->record_count > 1 && !merge->entries[i]->image.is_left_out)
            entries[count++] =
                (struct ranked){merge->entries[i]->image.process.cpu_ns, i, merge->entries[i]};
    rank_by_size(entries, count);
    out_format(writer->out, "\"image_count\":%zu,\"images\":[", count);
    for (size_t i = 0; i < MIN(count, IMAGE_LIMIT); i++) {
        const struct entry *entry = entries[i].item;
        json_start_item(writer, i == 0);
        out_char(writer->out, '{');
        json_write_process(writer->out, &entry->image.process);
        out_text(writer->out, ",\"points\":[");
        put_points(series, entry);
        out_text(writer->out, "]}");
    }
    out_char(writer->out, ']');
}

void series_write(struct writer *writer, const struct merged *merged)
{
    struct series series = {.writer = writer, .merge = merged->merge};
    series.region_count =
        text_choose_regions(writer, &merged->report.regions, REGION_LIMIT, &series.regions);
    out_text(writer->out, "{\"regions\":[");
    for (size_t i = 0; i < series.region_count; i++) {
        json_start_item(writer, i == 0);
        json_write_path(writer, series.regions[i]);
    }
    out_text(writer->out, "],");
    put_images(&series);
    out_char(writer->out, '}');
}
