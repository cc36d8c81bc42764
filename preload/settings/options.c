#include "settings/options.h"

#include "base/out.h"
#include "settings/span.h"

#include <stdlib.h>

#define SHORTEST_INTERVAL_NS 1e6
#define LONGEST_INTERVAL_NS 1e18

/* The position of `word` among the space-separated `choices`, or -1. */
static int choice_index(struct span word, const char *choices)
{
    struct span rest = span_of(choices);
    for (int i = 0; rest.length; i++) {
        struct span choice = span_take(&rest, " ");
        char name[16] = "";
        if (span_is(word, memcpy(name, choice.start, choice.length)))
            return i;
    }
    return -1;
}

/* The symbols in operator<, operator-> and operator, are neither brackets nor separators. */
static const char *skip_operator(const char *at)
{
    static const char keyword[] = "operator";
    if (strncmp(at, keyword, strlen(keyword)) != 0)
        return at;
    at += strlen(keyword);
    if (strncmp(at, ",(", 2) == 0)
        return at + 1;
    size_t length = strspn(at, "<>=-");
    bool has_template_arguments =
        length > 1 && at[length - 1] == '<' && !strchr(" (,@*", at[length]);
    return at + length - has_template_arguments;
}

/* Finds the line break, or the comma outside <>, () and [], that ends an item. */
static const char *item_end(const char *at)
{
    for (int depth = 0;; at++) {
        at = skip_operator(at);
        if (!*at || *at == '\n' || (*at == ',' && depth == 0))
            return at;
        if (strchr("<([", *at))
            depth++;
        else if (strchr(">)]", *at) && depth > 0)
            depth--;
    }
}

/* NULL if the list has no item. */
static const char **split_list(struct arena *arena, const char *text)
{
    size_t capacity = 2, count = 0;
    for (const char *at = item_end(text); *at; at = item_end(at + 1))
        capacity++;
    const char **items = ARENA_NEW(arena, const char *, capacity);
    while (items && *text) {
        const char *end = item_end(text);
        struct span item = span_unquote(span_between(text, end));
        if (item.length)
            items[count++] = span_copy(item, arena);
        text = end + (*end != '\0');
    }
    return count ? items : NULL;
}

static const char *parse_events(struct settings *settings, struct arena *arena, const char *text)
{
    settings->events = span_copy(span_of(text), arena);
    return NULL;
}

static int format_named(struct span name)
{
    return choice_index(name, "text json jsonl csv");
}

static const char *parse_output(struct settings *settings, struct arena *arena, const char *text)
{
    if (strchr(text, '\n'))
        return "a file name on one line";
    const char *dot = strrchr(text, '.');
    const char *home = strncmp(text, "~/", 2) == 0 ? getenv("HOME") : NULL;
    const char *path = arena_format(arena, "%s%s", home ?: "", text + (home != NULL));
    settings->output = arena->exhausted ? NULL : path;
    settings->format = dot ? MAX(format_named(span_of(dot + 1)), FORMAT_TEXT) : FORMAT_TEXT;
    return NULL;
}

static const char *parse_format(struct settings *settings, struct arena *arena, const char *text)
{
    (void)arena;
    int format = format_named(span_of(text));
    if (format < 0)
        return "text, json, jsonl or csv";
    settings->format = format;
    return NULL;
}

static const char *parse_only(struct settings *settings, struct arena *arena, const char *text)
{
    settings->only = split_list(arena, text);
    return NULL;
}

static const char *parse_interval(struct settings *settings, struct arena *arena, const char *text)
{
    (void)arena;
    static const double unit_ns[] = {1e3, 1e6, 1e9, 1e9, 60e9, 60e9, 3600e9};
    double number = 0;
    bool has_number = text_take_decimal(&text, &number);
    if (has_number ? number == 0 && !*text : same_name(text, "off"))
        return NULL;
    int unit = has_number ? choice_index(span_trim(span_of(text)), "us ms s sec m min h") : -1;
    double ns = unit < 0 ? -1 : number * unit_ns[unit];
    if (ns != 0 && !(ns >= SHORTEST_INTERVAL_NS && ns <= LONGEST_INTERVAL_NS))
        return "a time of at least 1ms with its unit, such as 100ms, 2s or 5min";
    settings->interval_ns = (uint64_t)ns;
    return NULL;
}

static const char *parse_functions(struct settings *settings, struct arena *arena, const char *text)
{
    settings->functions = split_list(arena, text);
    return NULL;
}

static const char *parse_markers(struct settings *settings, struct arena *arena, const char *text)
{
    (void)arena;
    static const unsigned sources[] = {0, MARKERS_PAPI, MARKERS_LIKWID, MARKERS_OPENMP};
    unsigned markers = 0;
    for (struct span rest = span_of(text); rest.length;) {
        struct span word = span_unquote(span_take(&rest, "," BLANKS));
        int source = word.length ? choice_index(word, "none papi likwid openmp") : 0;
        if (source < 0)
            return "a list of papi, likwid and openmp";
        markers |= sources[source];
    }
    settings->markers = markers;
    return NULL;
}

static const char *parse_source(struct settings *settings, struct arena *arena, const char *text)
{
    (void)arena;
    int source = choice_index(span_of(text), "auto rusage");
    if (source < 0)
        return "auto or rusage";
    settings->source = source;
    return NULL;
}

static const char *parse_read(struct settings *settings, struct arena *arena, const char *text)
{
    (void)arena;
    int read = choice_index(span_of(text), "auto user syscall");
    if (read < 0)
        return "auto, user or syscall";
    settings->read = read;
    return NULL;
}

const struct option_entry option_table[OPTION_COUNT] = {
    {"events", parse_events},       {"output", parse_output},
    {"format", parse_format}, /* after output, whose ending it overrules */
    {"only", parse_only},           {"interval", parse_interval},
    {"functions", parse_functions}, {"markers", parse_markers},
    {"source", parse_source},       {"read", parse_read},
};
