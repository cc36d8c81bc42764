#include "events/formulas.h"

#include "base/out.h"
#include "events/generic.h"
#include "events/list.h"

enum { MAX_DEPTH = 8, MAX_LENGTH = 64 << 10, NAME_SIZE = 128 };

/* Writes what replaces one name. False if there is nothing. */
typedef bool renamer(void *context, struct span name, struct out *out);

static int measure(void *total, const char *data, size_t size)
{
    (void)data;
    return (*(size_t *)total += size) > MAX_LENGTH ? -1 : 0;
}

static bool write_renamed(struct out *out, struct span formula, renamer *rename, void *context)
{
    const char *copied = formula.start, *end = formula.start + formula.length;
    for (struct span name; metric_take_event(&formula, &name); copied = formula.start) {
        out_bytes(out, copied, name.start - copied);
        if (out->error || !rename(context, name, out))
            return false;
    }
    out_bytes(out, copied, end - copied);
    return true;
}

static const char *renamed(struct arena *arena, struct span formula, renamer *rename, void *context)
{
    char scratch[64];
    size_t length = 0;
    struct out out = {
        .data = scratch, .capacity = sizeof scratch, .sink = measure, .context = &length};
    if (!write_renamed(&out, formula, rename, context) || out_flush(&out))
        return NULL;
    out = (struct out){.data = arena_alloc(arena, length + 1), .capacity = length};
    return out.data && write_renamed(&out, formula, rename, context) ? out.data : NULL;
}

struct expansion {
    formula_finder *find;
    void *context;
    struct span modifiers;
    int depth;
};

static bool expand_name(void *context, struct span name, struct out *out)
{
    struct expansion inner = *(struct expansion *)context;
    struct list_item item = list_item_of(span_unquote(name));
    char base[NAME_SIZE];
    struct span formula = inner.find(
        inner.context, format_into(base, sizeof base, "%.*s", SPAN_ARGUMENTS(item.base)));
    if (!formula.length) {
        if (item.modifiers.length || !inner.modifiers.length)
            out_bytes(out, name.start, name.length);
        else
            out_format(out, "\"%.*s:%.*s\"", SPAN_ARGUMENTS(item.base),
                       SPAN_ARGUMENTS(inner.modifiers));
        return true;
    }
    inner.modifiers = item.modifiers.length ? item.modifiers : inner.modifiers;
    out_char(out, '(');
    bool has_end = ++inner.depth <= MAX_DEPTH && write_renamed(out, formula, expand_name, &inner);
    out_char(out, ')');
    return has_end;
}

const char *formula_expand(struct arena *arena, struct span formula, const char *modifiers,
                           formula_finder *find, void *context)
{
    return renamed(arena, formula, expand_name,
                   &(struct expansion){find, context, span_of(modifiers), 0});
}

struct binding {
    const struct candidate *events;
    enum event_scope scope;
    const struct candidate *previous;
};

static bool cover_the_same_time(const struct candidate *a, const struct candidate *b)
{
    return a->cores == b->cores || (!a->is_partial && !b->is_partial);
}

static void write_label(struct out *out, const struct candidate *event)
{
    out_format(out, strchr(event->event.label.name, '/') ? "\"%s\"" : "%s",
               event->event.label.name);
}

static bool bind_event(void *context, struct span name, struct out *out)
{
    struct binding *binding = context;
    const struct candidate *event = binding->events;
    while (event && !(event->generic_name && span_is(name, event->generic_name) &&
                      event->event.label.scope == binding->scope))
        event = event->next;
    if (!event || (binding->previous && !cover_the_same_time(binding->previous, event)))
        return false;
    binding->previous = event;
    write_label(out, event);
    return true;
}

const char *formula_for_events(struct arena *arena, struct span formula,
                               const struct candidate *events, enum event_scope scope)
{
    return renamed(arena, formula, bind_event, &(struct binding){events, scope, NULL});
}

static bool respell_event(void *events, struct span name, struct out *out)
{
    char text[NAME_SIZE];
    format_into(text, sizeof text, "%.*s", SPAN_ARGUMENTS(span_unquote(name)));
    const struct generic_event *generic = generic_find(text);
    const struct candidate *found = NULL;
    for (const struct candidate *event = events; generic && event; event = event->next) {
        bool is_same = event->generic_name && strcmp(event->generic_name, generic->name) == 0 &&
                       !event->modifiers[0] && !event->is_partial;
        if (same_name(event->event.label.name, text) || (is_same && !found))
            found = event;
    }
    if (found)
        write_label(out, found);
    else
        out_bytes(out, name.start, name.length);
    return true;
}

const char *formula_respell(struct arena *arena, struct span formula,
                            const struct candidate *events)
{
    return renamed(arena, formula, respell_event, (void *)events);
}
