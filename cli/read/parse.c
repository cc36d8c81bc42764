#include "read/parse.h"

#include "cli.h"
#include "report/writer.h"

#include <limits.h>

static int member_int(struct cursor *cursor, const json_t *object, const char *key, int otherwise)
{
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
        .status = member_int(cursor, object, "status", -1),
        .cpu_ns = member_count(cursor, object, "cpu_ns", 0),
        .unaccounted_cpu_ns = member_count(cursor, object, "unaccounted_cpu_ns", 0)};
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

void parse_identity(struct cursor *cursor, const struct document *document, struct report *report)
{
    report->run = document_seek(document, PART_RUN, cursor) ? cursor_text(cursor) : "";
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

static void parse_formulas(struct cursor *cursor, const json_t *list, struct report *report)
{
    struct metric *metrics = CLI_NEW(cursor->arena, struct metric, json_array_size(list));
    size_t i;
    json_t *item;
    json_array_foreach (list, i, item)
        metrics[i] = (struct metric){.name = name_in(cursor, item),
                                     .formula = member_text(cursor, item, "formula", ""),
                                     .unit = member_text(cursor, item, "unit", "")};
    report->metrics = metrics;
    report->metric_count = json_array_size(list);
}

void parse_events(struct cursor *cursor, const struct document *document, struct report *report)
{
    json_t *list = part_list(cursor, document, PART_EVENTS), *item;
    struct event_label *events = CLI_NEW(cursor->arena, struct event_label, json_array_size(list));
    size_t i;
    json_array_foreach (list, i, item)
        events[i] = (struct event_label){
            .name = name_in(cursor, item),
            .unit = member_text(cursor, item, "unit", ""),
            .description = member_text(cursor, item, "description", ""),
            .source = member_word(cursor, item, "source", source_names, LENGTH_OF(source_names)),
            .scope = member_word(cursor, item, "scope", scope_names, LENGTH_OF(scope_names))};
    report->events = events;
    report->event_count = json_array_size(list);
    json_decref(list);
    list = part_list(cursor, document, PART_FORMULAS);
    parse_formulas(cursor, list, report);
    json_decref(list);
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
