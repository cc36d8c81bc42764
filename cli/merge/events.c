/* The events and metrics of all inputs together. */
#include "cli.h"
#include "merge/state.h"
#include "report/writer.h"

struct known_map {
    struct event_map map;
    struct key texts[2]; /* of the events and the metrics */
};

static size_t add_event(struct merge *merge, const struct event_label *event, bool name_is_taken)
{
    struct event_union *all = &merge->all;
    size_t slot = all->event_count++;
    all->events = array_grow(all->events, slot, sizeof *all->events);
    all->written_names = array_grow(all->written_names, slot, sizeof *all->written_names);
    all->events[slot] = *event;
    all->written_names[slot] = event->name;
    if (name_is_taken) {
        all->events[slot].name =
            arena_format(&merge->arena, "%s (%s)", event->name, scope_names[event->scope]);
        merge_warn(merge, "%s has different scopes in the reports, so \"%s\" is kept apart",
                   event->name, all->events[slot].name);
    }
    return slot;
}

static size_t slot_of(struct merge *merge, const struct event_label *event)
{
    struct event_union *all = &merge->all;
    bool name_is_taken = false;
    for (size_t i = 0; i < all->event_count; i++) {
        bool is_named_so = strcmp(all->events[i].name, event->name) == 0;
        name_is_taken |= is_named_so;
        if (all->events[i].scope != event->scope ||
            (!is_named_so && strcmp(all->written_names[i], event->name) != 0))
            continue;
        if (all->events[i].source != event->source)
            merge_warn(merge, "%s comes from perf in some reports and from rusage in others",
                       event->name);
        return i;
    }
    return add_event(merge, event, name_is_taken);
}

static void add_metric(struct merge *merge, const struct metric *metric)
{
    struct event_union *all = &merge->all;
    if (!metric->formula) {
        merge_warn(merge, "metric %s is left out: its report has no formula for it", metric->name);
        return;
    }
    for (size_t i = 0; i < all->metric_count; i++) {
        if (strcmp(all->metrics[i].name, metric->name) != 0)
            continue;
        if (strcmp(all->metrics[i].formula, metric->formula) != 0)
            merge_warn(merge, "metric %s has different formulas in the reports; this is used: %s",
                       metric->name, all->metrics[i].formula);
        return;
    }
    all->metrics = array_grow(all->metrics, all->metric_count, sizeof *all->metrics);
    all->metrics[all->metric_count++] = *metric;
}

/* Returns the slots of its events. */
static const size_t *take_in(struct merge *merge, const struct report *own)
{
    size_t *slots = CLI_NEW(&merge->arena, size_t, own->event_count);
    for (size_t i = 0; i < own->event_count; i++)
        slots[i] = slot_of(merge, &own->events[i]);
    for (size_t i = 0; i < own->metric_count; i++)
        add_metric(merge, &own->metrics[i]);
    return slots;
}

static bool has_texts(const void *item, const void *key)
{
    const struct key *known = ((const struct known_map *)item)->texts, *texts = key;
    return key_is(texts[0], known[0].text) && key_is(texts[1], known[1].text);
}

static struct key text_of(const struct document *document, enum part part)
{
    return (struct key){document->text + document->parts[part].start, document->parts[part].size};
}

/* Ranks mostly say the same about their events, so each text is decoded once. */
const struct event_map *union_map(struct merge *merge, struct cursor *cursor,
                                  const struct document *document)
{
    enum part metrics = document->parts[PART_FORMULAS].size ? PART_FORMULAS : PART_METRICS;
    struct key texts[] = {text_of(document, PART_EVENTS), text_of(document, metrics)};
    uint64_t hash = 0;
    for (size_t i = 0; i < LENGTH_OF(texts); i++)
        for (size_t at = 0; at < texts[i].length; at++)
            hash = hash_word(hash, (unsigned char)texts[i].text[at]);
    struct known_map *known = table_find(&merge->all.maps_by_text, hash, has_texts, texts);
    if (known)
        return &known->map;
    struct report own = {0};
    struct event_map map = parse_events(cursor, document, &own);
    if (cursor->problem)
        return NULL;
    known = CLI_NEW(&merge->arena, struct known_map, 1);
    map.slots = take_in(merge, &own);
    known->map = map;
    for (size_t i = 0; i < LENGTH_OF(texts); i++)
        known->texts[i].text =
            cli_need(arena_copy_text(&merge->arena, texts[i].text, texts[i].length));
    table_add(&merge->all.maps_by_text, &merge->arena, hash, known);
    return &known->map;
}

void union_finish(struct merge *merge, struct report *report)
{
    struct event_union *all = &merge->all;
    const char **names = CLI_NEW(&merge->arena, const char *, all->event_count);
    for (size_t i = 0; i < all->event_count; i++)
        names[i] = all->events[i].name;
    size_t kept = 0;
    for (size_t i = 0; i < all->metric_count; i++) {
        struct metric metric = all->metrics[i];
        const char *mistake = metric_compile(&metric, &merge->arena, names, all->event_count);
        if (mistake)
            merge_warn(merge, "metric %s is left out: %s", metric.name, mistake);
        else
            all->metrics[kept++] = metric;
    }
    report->events = all->events;
    report->event_count = all->event_count;
    report->metrics = all->metrics;
    report->metric_count = kept;
}
