#include "read/parse.h"

#include "cli.h"
#include "events/builtin.h"
#include "report/writer.h"

#include <limits.h>

static int member_int(struct cursor *cursor, const json_t *object, const char *key, int otherwise)
{
    if (json_integer_value(json_object_get(object, key)) == -1) /* a common way to say "none" */
        return otherwise;
    int64_t value = member_count(cursor, object, key, otherwise);
    if (value > INT_MAX)
        cursor_fail(cursor, "%s is too large", key);
    return (int)value;
}

void parse_process(struct cursor *cursor, const json_t *object, struct report_process *process)
{
    *process = (struct report_process){
        .pid = member_int(cursor, object, "pid", 0),
        .ppid = member_int(cursor, object, "ppid", 0),
        .host = member_text(cursor, object, "host", ""),
        .rank = member_int(cursor, object, "rank", -1),
        .command = list_of_texts(cursor, json_object_get(object, "command")),
        .start_ns = member_count(cursor, object, "start_ns", 0),
        .wall_ns = member_count(cursor, object, "wall_ns", 0),
        .ended = member_word(cursor, object, "ended", ending_names, LENGTH_OF(ending_names)),
        .is_secondary = json_is_true(json_object_get(object, "secondary")),
        .status = member_int(cursor, object, "status", -1),
        .cpu_ns = member_count(cursor, object, "cpu_ns", 0),
        .unaccounted_cpu_ns = member_count(cursor, object, "unaccounted_cpu_ns", 0),
        .setup_cpu_ns = member_count(cursor, object, "setup_cpu_ns", 0)};
}

/* NULL if it is missing or null. */
static json_t *part_json(struct cursor *cursor, const struct document *document, enum part part)
{
    return document_seek(document, part, cursor) ? cursor_json(cursor) : NULL;
}

static json_t *part_list(struct cursor *cursor, const struct document *document, enum part part)
{
    json_t *list = part_json(cursor, document, part);
    if (list && !json_is_array(list))
        cursor_fail(cursor, "a list was expected");
    return list;
}

/* A number stands for its digits. */
static const char *parse_run(struct cursor *cursor, const struct document *document)
{
    if (!document_seek(document, PART_RUN, cursor))
        return "";
    if (cursor_peek(cursor) == '"')
        return cursor_text(cursor);
    return cli_need(arena_copy_text(cursor->arena, cursor->at, cursor->end - cursor->at));
}

void parse_identity(struct cursor *cursor, const struct document *document, struct report *report)
{
    report->run = parse_run(cursor, document);
    report->sequence = document_seek(document, PART_SEQUENCE, cursor) ? cursor_count(cursor) : 0;
    json_t *process = part_json(cursor, document, PART_PROCESS);
    parse_process(cursor, process, &report->process);
    json_decref(process);
}

static const char *name_in(struct cursor *cursor, const json_t *object)
{
    const char *name = member_text(cursor, object, "name", NULL);
    if (!name)
        cursor_fail(cursor, "a name is missing");
    return name ?: "";
}

static void parse_formulas(struct cursor *cursor, const struct document *document,
                           struct report *report)
{
    json_t *list = part_list(cursor, document, PART_FORMULAS), *item;
    struct metric *metrics = CLI_NEW(cursor->arena, struct metric, json_array_size(list));
    size_t i;
    json_array_foreach (list, i, item)
        metrics[i] = (struct metric){.name = name_in(cursor, item),
                                     .formula = member_text(cursor, item, "formula", NULL),
                                     .unit = member_text(cursor, item, "unit", "")};
    report->metrics = metrics;
    report->metric_count = json_array_size(list);
    json_decref(list);
}

static struct metric usual_metric(struct arena *arena, const char *name)
{
    static struct arena lasting;
    static const struct ini_entry *usual;
    usual = usual ?: builtin_automatic_metrics(&lasting);
    const struct ini_entry *entry = usual;
    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->next;
    struct meaning meaning = meaning_of(entry ? entry->value : "");
    return (struct metric){
        .name = arena_format(arena, "%s", name),
        .formula = entry ? arena_format(arena, "%.*s", SPAN_ARGUMENTS(meaning.text)) : NULL,
        .unit = arena_format(arena, "%.*s", SPAN_ARGUMENTS(meaning.unit))};
}

/* For a report that has only its metrics' values. */
static void recall_formulas(struct cursor *cursor, const struct document *document,
                            struct report *report)
{
    json_t *values = part_json(cursor, document, PART_METRICS), *value;
    struct metric *metrics = CLI_NEW(cursor->arena, struct metric, json_object_size(values));
    report->metrics = metrics;
    report->metric_count = json_object_size(values);
    const char *name;
    json_object_foreach (values, name, value)
        *metrics++ = usual_metric(cursor->arena, name);
    json_decref(values);
}

static double share_in(struct cursor *cursor, const json_t *event)
{
    const json_t *share = json_object_get(event, "running");
    if (json_number_value(share) < 0)
        cursor_fail(cursor, "running is not a share from 0 to 1");
    return json_is_number(share) && !cursor->problem ? json_number_value(share) : 1;
}

struct event_map parse_events(struct cursor *cursor, const struct document *document,
                              struct report *report)
{
    json_t *list = part_list(cursor, document, PART_EVENTS), *item;
    size_t i, count = json_array_size(list);
    struct event_label *events = CLI_NEW(cursor->arena, struct event_label, count);
    double *shares = CLI_NEW(cursor->arena, double, count);
    json_array_foreach (list, i, item) {
        events[i] = (struct event_label){
            .name = name_in(cursor, item),
            .unit = member_text(cursor, item, "unit", ""),
            .description = member_text(cursor, item, "description", ""),
            .source = member_word(cursor, item, "source", source_names, LENGTH_OF(source_names)),
            .scope = member_word(cursor, item, "scope", scope_names, LENGTH_OF(scope_names))};
        shares[i] = share_in(cursor, item);
    }
    report->events = events;
    report->event_count = count;
    json_decref(list);
    (document->parts[PART_FORMULAS].size ? parse_formulas : recall_formulas)(cursor, document,
                                                                             report);
    return (struct event_map){.events = events, .shares = shares, .count = count};
}

static void parse_notes(struct cursor *cursor, const struct document *document,
                        struct report *report)
{
    json_t *list = part_list(cursor, document, PART_DROPPED), *item;
    size_t i, count = json_array_size(list);
    struct dropped *dropped = CLI_NEW(cursor->arena, struct dropped, count);
    json_array_foreach (list, i, item)
        dropped[i] =
            (struct dropped){name_in(cursor, item), member_text(cursor, item, "reason", ""),
                             i + 1 < count ? &dropped[i + 1] : NULL};
    report->dropped = count ? dropped : NULL;
    json_decref(list);
    list = part_list(cursor, document, PART_WARNINGS);
    report->warnings = list_of_texts(cursor, list);
    report->warning_count = json_array_size(list);
    json_decref(list);
    report->advice = document_seek(document, PART_ADVICE, cursor) ? cursor_text(cursor) : NULL;
}

static void parse_marker_cost(struct cursor *cursor, const struct document *document,
                              const struct event_map *map, struct report *report)
{
    json_t *cost = part_json(cursor, document, PART_MARKER_COST);
    if (!cost)
        return;
    const json_t *amounts = json_object_get(cost, "subtracted"),
                 *pair_ns = json_object_get(cost, "pair_ns");
    if (!json_is_number(pair_ns) || json_number_value(pair_ns) < 0 ||
        json_number_value(pair_ns) > 1e18)
        cursor_fail(cursor, "pair_ns is not a time");
    uint64_t *subtracted = CLI_NEW(cursor->arena, uint64_t, report->event_count);
    for (size_t i = 0; amounts && i < map->count; i++)
        subtracted[event_map_slot(map, i)] = member_count(cursor, amounts, map->events[i].name, 0);
    report->marker_cost = (struct marker_cost){member_text(cursor, cost, "read_path", NULL),
                                               json_number_value(pair_ns), subtracted};
    json_decref(cost);
}

void parse_body(struct cursor *cursor, const struct document *document, const struct event_map *map,
                struct report *report)
{
    parse_notes(cursor, document, report);
    parse_marker_cost(cursor, document, map, report);
    rows_read(cursor, document, map, report);
}
