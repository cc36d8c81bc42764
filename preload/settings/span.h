/* A piece of a longer text, and the ways of reading one that settings and event names share. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define BLANKS " \t\r\n"

struct span {
    const char *start;
    size_t length;
};

/* The arguments for "%.*s". */
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).start

struct span span_of(const char *text);
struct span span_between(const char *start, const char *end);

/* Without the blanks around it. */
struct span span_trim(struct span span);

/* Trimmed, and without a pair of quotes that encloses all of it. */
struct span span_unquote(struct span span);

/* Takes what comes before the first of `separators` off `rest`, and the separator too. */
struct span span_take(struct span *rest, const char *separators);

/* Whether it is `text`, in any letter case. */
bool span_is(struct span span, const char *text);

/* Reads all of it as a number that fits; 0x makes it hexadecimal whatever `base` is. */
bool span_to_u64(struct span span, unsigned base, uint64_t *value);

/* A terminated copy; empty when memory has run out. */
const char *span_copy(struct span span, struct arena *arena);

/* Reads a number such as 12, .5 or 1e-9 and moves `*text` past it. False if there is none. */
bool text_take_decimal(const char **text, double *value);

/* strcasecmp(a, b) == 0, without the locale. */
bool same_name(const char *a, const char *b);
