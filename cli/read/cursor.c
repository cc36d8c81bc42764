#include "read/cursor.h"

#include "cli.h"

#include <math.h>

enum { PROBLEM_SIZE = 256, SAFE_DIGITS = 18 };

void cursor_fail(struct cursor *cursor, const char *format, ...)
{
    if (cursor->problem)
        return;
    char *text = CLI_NEW(cursor->arena, char, PROBLEM_SIZE);
    struct out out = {.data = text, .capacity = PROBLEM_SIZE - 1};
    va_list arguments;
    va_start(arguments, format);
    out_vformat(&out, format, arguments);
    va_end(arguments);
    cursor->problem = text;
    cursor->problem_at = cursor->at;
    cursor->at = cursor->end;
}

ALWAYS_INLINE bool take(struct cursor *cursor, char wanted)
{
    bool is_next = cursor_peek(cursor) == wanted;
    cursor->at += is_next;
    return is_next;
}

ALWAYS_INLINE void expect(struct cursor *cursor, char wanted)
{
    if (UNLIKELY(!take(cursor, wanted)))
        cursor_fail(cursor, "'%c' was expected", wanted);
}

void cursor_enter(struct cursor *cursor, char bracket)
{
    expect(cursor, bracket);
    cursor->is_first = true;
}

ALWAYS_INLINE bool next_before(struct cursor *cursor, char closing)
{
    bool is_first = cursor->is_first;
    cursor->is_first = false;
    if (take(cursor, closing))
        return false;
    if (!is_first)
        expect(cursor, ',');
    return !cursor->problem;
}

bool cursor_next_element(struct cursor *cursor)
{
    return next_before(cursor, ']');
}

/* Takes a string. It stays in place unless it needs decoding. */
static struct key take_string(struct cursor *cursor)
{
    if (cursor_peek(cursor) != '"') {
        cursor_fail(cursor, "a string was expected");
        return (struct key){"", 0};
    }
    const char *first = cursor->at + 1, *end = first;
    while (end < cursor->end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (end < cursor->end && *end == '"') {
        cursor->at = end + 1;
        return (struct key){first, end - first};
    }
    json_t *string = cursor_json(cursor);
    const char *text = arena_format(cursor->arena, "%s", json_string_value(string) ?: "");
    json_decref(string);
    return (struct key){text, strlen(text)};
}

bool cursor_next_member(struct cursor *cursor, struct key *key)
{
    if (!next_before(cursor, '}'))
        return false;
    *key = take_string(cursor);
    expect(cursor, ':');
    return !cursor->problem;
}

const char *cursor_text(struct cursor *cursor)
{
    struct key string = take_string(cursor);
    return cli_need(arena_copy_text(cursor->arena, string.text, string.length));
}

/* From an opening quote to its closing one, or to `end`. */
static const char *closing_quote(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/* Just past the string, list or object at `at`; NULL if it does not close. */
static const char *end_of_compound(const char *at, const char *end)
{
    static const signed char nesting[256] = {['{'] = 1, ['['] = 1, ['}'] = -1, [']'] = -1};
    for (long depth = 0; at < end; at++) {
        if (*at == '"' && (at = closing_quote(at, end)) == end)
            return NULL;
        depth += nesting[(unsigned char)*at];
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

void cursor_skip(struct cursor *cursor)
{
    char first = cursor_peek(cursor);
    const char *at = cursor->at;
    if (first == '"' || first == '{' || first == '[')
        at = end_of_compound(at, cursor->end);
    else
        while (at < cursor->end && !strchr(",]} \t\r\n", *at))
            at++;
    bool is_missing = !at || at == cursor->at;
    cursor->at = at ?: cursor->end;
    if (is_missing)
        cursor_fail(cursor, "a value was expected");
}

bool cursor_null(struct cursor *cursor)
{
    if (cursor_peek(cursor) != 'n' || cursor->end - cursor->at < 4 ||
        memcmp(cursor->at, "null", 4) != 0)
        return false;
    cursor->at += 4;
    return true;
}

json_t *cursor_json(struct cursor *cursor)
{
    cursor_peek(cursor);
    const char *start = cursor->at;
    cursor_skip(cursor);
    if (cursor->problem)
        return NULL;
    json_error_t error;
    json_t *value = json_loadb(start, cursor->at - start, JSON_DECODE_ANY, &error);
    if (!value) {
        cursor->at = start + MAX(error.position - 1, 0);
        cursor_fail(cursor, "%s", error.text);
    }
    return value;
}

/* Takes digits with perhaps a point, if they are few enough to be exact. `unit` is 10^decimals. */
ALWAYS_INLINE bool take_plain_number(struct cursor *cursor, uint64_t *digits, uint64_t *unit)
{
    cursor_peek(cursor);
    const char *at = cursor->at, *limit = at + MIN(cursor->end - at, SAFE_DIGITS);
    uint64_t value = 0, power = 1;
    for (; at < limit && *at >= '0' && *at <= '9'; at++)
        value = 10 * value + (*at - '0');
    if (at == cursor->at)
        return false;
    if (at < limit && *at == '.')
        for (at++; at < limit && *at >= '0' && *at <= '9'; at++, power *= 10)
            value = 10 * value + (*at - '0');
    if (at == limit || *at == 'e' || *at == 'E')
        return false;
    cursor->at = at;
    *digits = value;
    *unit = power;
    return true;
}

/* Tools such as jq write large integers with an exponent. Negative if it is no count. */
static int64_t count_in(const json_t *value)
{
    if (json_is_integer(value))
        return json_integer_value(value);
    double real = json_is_real(value) ? json_real_value(value) : -1;
    return real >= 0 && real < 0x1p63 ? llround(real) : -1;
}

uint64_t cursor_count(struct cursor *cursor)
{
    uint64_t digits, unit;
    if (LIKELY(take_plain_number(cursor, &digits, &unit)))
        return LIKELY(unit == 1) ? digits : (digits + unit / 2) / unit;
    json_t *value = cursor_json(cursor);
    int64_t count = count_in(value);
    json_decref(value);
    if (count < 0)
        cursor_fail(cursor, "a count from 0 to 2^63 was expected");
    return MAX(count, 0);
}

double cursor_real(struct cursor *cursor)
{
    uint64_t digits, unit;
    if (take_plain_number(cursor, &digits, &unit))
        return (double)digits / (double)unit;
    json_t *value = cursor_json(cursor);
    double real = json_is_number(value) ? json_number_value(value) : -1;
    json_decref(value);
    if (real < 0 || real >= 0x1p64)
        cursor_fail(cursor, "a number from 0 to 2^64 was expected");
    return cursor->problem ? 0 : real;
}

static const json_t *member(struct cursor *cursor, const json_t *object, const char *key)
{
    if (!json_is_object(object))
        cursor_fail(cursor, "an object with \"%s\" was expected", key);
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const char *text_of(struct cursor *cursor, const json_t *value, const char *what)
{
    if (!json_is_string(value))
        cursor_fail(cursor, "%s is not a string", what);
    return cli_need(
        arena_copy_text(cursor->arena, json_string_value(value) ?: "", json_string_length(value)));
}

const char *member_text(struct cursor *cursor, const json_t *object, const char *key,
                        const char *otherwise)
{
    const json_t *value = member(cursor, object, key);
    return value ? text_of(cursor, value, key) : otherwise;
}

int64_t member_count(struct cursor *cursor, const json_t *object, const char *key,
                     int64_t otherwise)
{
    const json_t *value = member(cursor, object, key);
    if (value && count_in(value) < 0)
        cursor_fail(cursor, "%s is not a count", key);
    return value ? MAX(count_in(value), 0) : otherwise;
}

int member_word(struct cursor *cursor, const json_t *object, const char *key,
                const char *const *words, size_t count)
{
    const char *word = member_text(cursor, object, key, words[0]);
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return (int)i;
    cursor_fail(cursor, "%s cannot be \"%s\"", key, word);
    return 0;
}

const char **list_of_texts(struct cursor *cursor, const json_t *list)
{
    if (list && !json_is_array(list))
        cursor_fail(cursor, "a list of strings was expected");
    const char **texts = CLI_NEW(cursor->arena, const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = text_of(cursor, json_array_get(list, i), "an item of a list");
    return texts;
}
