/*
 * Walks JSON text without building a tree of it. jansson decodes the small parts of a report; the
 * figures, which are nearly all of its bytes, are read in place. docs/command.md has the reason.
 * The first mistake sticks: after it, every loop ends and every value is empty.
 */
#pragma once

#include "base/arena.h"
#include "base/macros.h"

#include <jansson.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const char *at, *end;
    struct arena *arena;    /* for texts */
    const char *problem;    /* NULL while all is well */
    const char *problem_at; /* `end` if the text stops too early */
    bool is_first;          /* of the object or list just entered */
};

/* Not terminated. */
struct key {
    const char *text;
    size_t length;
};

ALWAYS_INLINE bool key_is(struct key key, const char *text)
{
    return key.length == strlen(text) && memcmp(key.text, text, key.length) == 0;
}

void cursor_fail(struct cursor *cursor, const char *format, ...) PRINTF_LIKE(2, 3);

/* The next character that is no white space; 0 at the end. */
ALWAYS_INLINE char cursor_peek(struct cursor *cursor)
{
    for (; cursor->at < cursor->end; cursor->at++) {
        char next = *cursor->at;
        if (LIKELY(next > ' ') || (next != ' ' && next != '\n' && next != '\r' && next != '\t'))
            return next;
    }
    return '\0';
}

/* Steps into an object or list. Each call of the next two then stops before a value, or steps out.
 */
void cursor_enter(struct cursor *cursor, char bracket);
bool cursor_next_member(struct cursor *cursor, struct key *key);
bool cursor_next_element(struct cursor *cursor);

/* Each of the rest takes one value. This one checks only that its brackets and quotes close. */
void cursor_skip(struct cursor *cursor);

/* Takes it only if it is null. */
bool cursor_null(struct cursor *cursor);

/* A number from 0 to INT64_MAX. */
uint64_t cursor_count(struct cursor *cursor);

/* A number that is not negative. */
double cursor_real(struct cursor *cursor);

/* A string, copied to the arena. */
const char *cursor_text(struct cursor *cursor);

/* Any value, for the caller to release; NULL after a mistake. */
json_t *cursor_json(struct cursor *cursor);

/*
 * Members of an object from cursor_json. A missing or null one gives `otherwise`; one of the wrong
 * type is a mistake. A text is copied to the arena.
 */
const char *member_text(struct cursor *cursor, const json_t *object, const char *key,
                        const char *otherwise);
int64_t member_count(struct cursor *cursor, const json_t *object, const char *key,
                     int64_t otherwise);

/* The position of its text among the `count` words; 0 if it is missing. */
int member_word(struct cursor *cursor, const json_t *object, const char *key,
                const char *const *words, size_t count);

/* A list of strings, copied to the arena and ended with NULL. A missing list is empty. */
const char **list_of_texts(struct cursor *cursor, const json_t *list);
