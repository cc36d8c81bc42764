#include "events/list.h"

#include <string.h>

#define SEPARATORS ",;" BLANKS
#define MODIFIER_LETTERS "ukhpGHD"

static bool are_modifiers(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!strchr(MODIFIER_LETTERS, text.start[i]))
            return false;
    return text.length > 0;
}

/* Where the modifiers start, their colon included, if `name` ends with some; else its end. */
static const char *modifiers_start(struct span name)
{
    const char *start = name.start + name.length;
    for (const char *at = start - 1; at > name.start; at--) {
        if (*at != ':' && *at != '/')
            continue;
        if (!are_modifiers(span_between(at + 1, start)))
            break;
        if (*at == '/')
            return at + 1;
        start = at;
    }
    return start;
}

struct list_item list_item_of(struct span name)
{
    const char *end = name.start + name.length, *split = modifiers_start(name);
    return (struct list_item){.name = name,
                              .base = span_between(name.start, split),
                              .modifiers =
                                  span_between(split + (split < end && *split == ':'), end),
                              .inherited = span_of("")};
}

static void skip(struct list_reader *reader, size_t count)
{
    reader->rest = (struct span){reader->rest.start + count, reader->rest.length - count};
}

/* Between the slashes of pmu/terms/, commas and blanks do not end the name. */
static struct span take_name(struct list_reader *reader)
{
    struct span rest = reader->rest, name = span_take(&rest, SEPARATORS "{}\"'/");
    bool has_slash = name.length < reader->rest.length && name.start[name.length] == '/';
    if (has_slash) {
        const char *closing = memchr(rest.start, '/', rest.length);
        if (closing && !memchr(name.start, ':', name.length))
            rest = span_between(closing + 1, rest.start + rest.length);
        struct span tail = span_take(&rest, SEPARATORS "{}\"'");
        name = span_between(name.start, tail.start + tail.length);
    }
    skip(reader, name.length);
    return name;
}

static void open_braces(struct list_reader *reader)
{
    struct span after = reader->rest, inside = span_take(&after, "{}");
    bool is_closed = inside.length < reader->rest.length && inside.start[inside.length] == '}';
    if (!is_closed)
        reader->mistake = reader->mistake ?: "a { has no }, or braces are nested";
    struct span suffix = span_take(&after, SEPARATORS "{}\"'");
    bool has_suffix = is_closed && suffix.length && suffix.start[0] == ':';
    reader->inherited =
        has_suffix ? (struct span){suffix.start + 1, suffix.length - 1} : span_of("");
    reader->in_braces = is_closed;
}

static void close_braces(struct list_reader *reader)
{
    if (!reader->in_braces)
        reader->mistake = reader->mistake ?: "a } has no {";
    else if (reader->rest.length && reader->rest.start[0] == ':')
        skip(reader, 1 + reader->inherited.length);
    reader->in_braces = false;
}

bool list_next(struct list_reader *reader, struct list_item *item)
{
    bool opens_braces = false;
    while (reader->rest.length && strchr(SEPARATORS "{}\"'", reader->rest.start[0])) {
        char symbol = reader->rest.start[0];
        skip(reader, 1);
        if (symbol == '{')
            open_braces(reader), opens_braces = true;
        else if (symbol == '}')
            close_braces(reader);
    }
    if (!reader->rest.length)
        return false;
    *item = list_item_of(take_name(reader));
    if (reader->in_braces) {
        item->inherited = reader->inherited;
        item->in_braces = true;
        item->opens_braces = opens_braces;
    }
    return true;
}
