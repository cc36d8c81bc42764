#include "events/formulas.h"

#include "base/out.h"
#include "events/list.h"

/* Writes what replaces one name. False if there is nothing. */
typedef bool renamer(void *context, struct span name, struct out *out);

static int discard(void *total, const char *data, size_t size)
{
    (void)data;
    *(size_t *)total += size;
    return 0;
}

static bool write_renamed(struct out *out, const char *formula, renamer *rename, void *context)
{
    const char *copied = formula;
    for (struct span name; metric_take_event(&formula, &name); copied = formula) {
        out_bytes(out, copied, name.start - copied);
        if (!rename(context, name, out))
            return false;
    }
    out_text(out, copied);
    out_flush(out);
    return true;
}

static const char *renamed(struct arena *arena, const char *formula, renamer *rename, void *context)
{
    char scratch[64];
    size_t length = 0;
    struct out out = {scratch, 0, sizeof scratch, discard, &length, 0};
    if (!write_renamed(&out, formula, rename, context))
        return NULL;
    out = (struct out){.data = arena_alloc(arena, length + 1), .capacity = length};
    return out.data && write_renamed(&out, formula, rename, context) ? out.data : NULL;
}

static bool add_modifiers(void *modifiers, struct span name, struct out *out)
{
    struct span bare = span_unquote(name);
    if (list_item_of(bare).modifiers.length)
        out_bytes(out, name.start, name.length);
    else
        out_format(out, "\"%.*s:%s\"", SPAN_ARGUMENTS(bare), (const char *)modifiers);
    return true;
}

const char *formula_with_modifiers(struct arena *arena, const char *formula, const char *modifiers)
{
    return modifiers[0] ? renamed(arena, formula, add_modifiers, (void *)modifiers) ?: "" : formula;
}

struct binding {
    const struct candidate *events;
    enum event_scope scope;
    unsigned cores;
};

static bool bind_event(void *context, struct span name, struct out *out)
{
    struct binding *binding = context;
    const struct candidate *event = binding->events;
    while (event && !(event->generic_name && span_is(name, event->generic_name) &&
                      event->event.label.scope == binding->scope))
        event = event->next;
    if (!event || (event->cores && binding->cores && event->cores != binding->cores))
        return false;
    binding->cores |= event->cores;
    out_text(out, event->event.label.name);
    return true;
}

const char *formula_for_events(struct arena *arena, const char *formula,
                               const struct candidate *events, enum event_scope scope)
{
    return renamed(arena, formula, bind_event, &(struct binding){events, scope, 0});
}
