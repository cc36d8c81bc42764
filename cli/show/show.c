#include "show/show.h"

#include "cli.h"
#include "report/csv.h"
#include "show/formats.h"

#include <strings.h>

static const struct {
    const char *name;
    void (*write)(struct writer *, const struct merged *);
} formats[] = {[SHOW_TEXT] = {"text", show_text},
               [SHOW_JSON] = {"json", show_json},
               [SHOW_JSONL] = {"jsonl", show_json},
               [SHOW_CSV] = {"csv", show_csv},
               [SHOW_HTML] = {"html", show_html}};

enum show_format show_format_for(const char *name, const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (strcasecmp(name ?: dot ? dot + 1 : "", formats[i].name) == 0)
            return i;
    if (name)
        cli_fail("'%s' is not a format; use text, json, jsonl, csv or html", name);
    return SHOW_TEXT;
}

bool merged_write(const struct merged *merged, const struct show_options *options)
{
    static struct destination destination;
    struct arena scratch = {0};
    struct writer writer;
    if (!destination_open(&destination, options->path, options->fd))
        return false;
    destination_start_writer(&destination, &writer, &scratch, &merged->report);
    writer.one_line = options->format == SHOW_JSONL;
    writer.unabridged = options->unabridged;
    formats[options->format].write(&writer, merged);
    arena_release(&scratch);
    return destination_close(&destination);
}

static void add_spread_rows(struct writer *writer, const struct spread *spread, const char *level)
{
    struct csv_subject subject = {
        .level = level, .process = &writer->report->process, .is_spread = true};
    csv_write_stats(writer, &subject, spread->totals);
    report_tree_foreach (region, &spread->regions) {
        subject.region = region;
        csv_write_stats(writer, &subject, region);
    }
}

void show_csv(struct writer *writer, const struct merged *merged)
{
    csv_write(writer);
    if (!merged_has_many(merged))
        return;
    for (const struct report_thread *row = merged->programs; row; row = row->next) {
        struct report_process process = {.rank = -1, .command = (const char *[]){row->name, NULL}};
        csv_write_counts(writer, &(struct csv_subject){.level = "program", .process = &process},
                         row->counts, row->wall_ns);
    }
    if (merged_has_ranks(merged))
        add_spread_rows(writer, &merged->ranks, "ranks");
    if (merged->run_count > 1)
        add_spread_rows(writer, &merged->repeats, "repeats");
}
