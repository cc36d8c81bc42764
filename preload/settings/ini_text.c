/*
 * inih splits sections, keys and values. It gets each line without its indentation and comment,
 * and never sees one that continues a value: its own rule would swallow an indented key.
 */
#include "settings/ini_text.h"

#include "base/macros.h"
#include "base/warnings.h"

#include <ini.h>
#include <string.h>

enum { LONGEST_LINE_ON_STACK = 512 };

struct parser {
    struct arena *arena;
    const char *path;
    struct span rest;
    unsigned line;
    size_t indent; /* of the current line */
    const char *section;
    struct ini_entry *first, **tail;
    /* The entry that a further line may continue. Its value is the last thing in the store. */
    struct ini_entry *open;
    size_t open_indent;
    char *store;
};

static struct span take_line(struct span *rest)
{
    struct span line = span_take(rest, "\r\n");
    if (rest->length && line.start[line.length] == '\r' && rest->start[0] == '\n')
        rest->start++, rest->length--;
    return line;
}

/* A comment starts with # or ; at the start of a word, outside quotes. */
static struct span without_comment(struct span line)
{
    const char *end = line.start + line.length;
    for (const char *at = line.start; at < end; at++) {
        char before = at == line.start ? ' ' : at[-1];
        if ((*at == '#' || *at == ';') && strchr(" \t]", before))
            return span_between(line.start, at);
        if ((*at == '"' || *at == '\'') && strchr(" \t=,", before))
            at = memchr(at + 1, *at, end - at - 1) ?: at;
    }
    return line;
}

/* Tells `key = x` and `key: x` from events such as cpu/event=1/ and sched:sched_switch. */
static bool starts_entry(struct span line)
{
    struct span rest = line, key = span_take(&rest, "=:/,{");
    if (line.start[0] == '[' || memmem(line.start, line.length, " =", 2))
        return true;
    if (key.length == line.length)
        return false;
    char separator = key.start[key.length];
    return separator == '=' || (separator == ':' && (!rest.length || rest.start[0] == ' '));
}

static bool continues_value(const struct parser *parser, struct span line)
{
    if (!parser->open)
        return false;
    char last = parser->open->value[0] ? parser->store[-2] : '\0';
    if (last == '\\')
        return true;
    return (parser->indent > parser->open_indent || last == ',' || last == '\0') &&
           !starts_entry(line);
}

static char *store_text(struct parser *parser, struct span text)
{
    char *copy = memcpy(parser->store, text.start, text.length);
    copy[text.length] = '\0';
    parser->store += text.length + 1;
    return copy;
}

static void extend_value(struct parser *parser, struct span line)
{
    if (!parser->open->value[0])
        parser->store--;
    else if (parser->store[-2] == '\\')
        parser->store -= 2;
    else
        parser->store[-1] = '\n';
    store_text(parser, line);
}

static void close_entry(struct parser *parser)
{
    if (!parser->open)
        return;
    struct span value = span_unquote(span_of(parser->open->value));
    ((char *)value.start)[value.length] = '\0';
    parser->open->value = value.start;
    parser->open = NULL;
}

static char *read_line(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    while (parser->rest.length) {
        struct span whole = take_line(&parser->rest), line = span_trim(without_comment(whole));
        parser->line++;
        parser->indent = line.start - whole.start;
        if (line.length == 0)
            continue;
        if (continues_value(parser, line)) {
            extend_value(parser, line);
            continue;
        }
        close_entry(parser);
        if (line.start[0] == '[' && line.start[line.length - 1] != ']')
            warning_add("%s:%u: a section heading ends with ]", parser->path, parser->line);
        size_t length = MIN(line.length, (size_t)size - 1);
        buffer[length] = '\0';
        return memcpy(buffer, line.start, length);
    }
    return NULL;
}

static int add_entry(void *context, const char *section, const char *name, const char *value)
{
    struct parser *parser = context;
    if (!value || !name[0]) {
        warning_add("%s:%u: this line is ignored: write `name = value`, or indent it to continue "
                    "the line above",
                    parser->path, parser->line);
        return true;
    }
    struct ini_entry *entry = ARENA_NEW(parser->arena, struct ini_entry, 1);
    if (!entry)
        return false;
    struct span section_name = span_trim(span_of(section));
    if (!span_is(section_name, parser->section))
        parser->section = store_text(parser, section_name);
    entry->section = parser->section;
    entry->name = store_text(parser, span_unquote(span_of(name)));
    entry->value = store_text(parser, span_of(value));
    entry->line = parser->line;
    parser->open = *parser->tail = entry;
    parser->open_indent = parser->indent;
    parser->tail = &entry->next;
    return true;
}

static void configure_inih(struct span text)
{
    size_t longest = 0;
    for (const char *at = text.start, *end = at + text.length; at < end;) {
        const char *line_end = memchr(at, '\n', end - at) ?: end;
        longest = MAX(longest, (size_t)(line_end - at));
        at = line_end + (line_end < end);
    }
    ini_max_line = ini_initial_alloc = (int)longest + 3;
    ini_use_stack = longest <= LONGEST_LINE_ON_STACK;
    ini_allow_multiline = ini_allow_inline_comments = ini_allow_bom = false;
    ini_allow_no_value = true;
}

struct ini_entry *ini_text_parse(struct arena *arena, struct span text, const char *path)
{
    if (text.length >= 3 && memcmp(text.start, "\xef\xbb\xbf", 3) == 0)
        text = (struct span){text.start + 3, text.length - 3};
    /* Each stored text is followed in the file by a byte that is not stored, or by its end. */
    struct parser parser = {.arena = arena,
                            .path = path,
                            .rest = text,
                            .section = "",
                            .tail = &parser.first,
                            .store = arena_alloc(arena, text.length + 1)};
    if (!parser.store)
        return NULL;
    configure_inih(text);
    ini_parse_stream(read_line, &parser, add_entry, &parser);
    close_entry(&parser);
    return parser.first;
}
