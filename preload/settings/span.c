#include "settings/span.h"

#include "base/macros.h"

#include <string.h>

static char lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
}

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

/* 16 for what is no digit. */
static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    return lower(character) >= 'a' && lower(character) <= 'f' ? lower(character) - 'a' + 10 : 16;
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_between(const char *start, const char *end)
{
    return (struct span){start, end - start};
}

struct span span_trim(struct span span)
{
    while (span.length && is_among(span.start[0], BLANKS))
        span.start++, span.length--;
    while (span.length && is_among(span.start[span.length - 1], BLANKS))
        span.length--;
    return span;
}

struct span span_unquote(struct span span)
{
    span = span_trim(span);
    if (span.length < 2 || !is_among(span.start[0], "\"'"))
        return span;
    const char *closing = memchr(span.start + 1, span.start[0], span.length - 1);
    return closing == span.start + span.length - 1 ? span_between(span.start + 1, closing) : span;
}

struct span span_take(struct span *rest, const char *separators)
{
    struct span taken = {rest->start, 0};
    while (taken.length < rest->length && !is_among(taken.start[taken.length], separators))
        taken.length++;
    size_t used = MIN(taken.length + 1, rest->length);
    *rest = (struct span){rest->start + used, rest->length - used};
    return taken;
}

bool span_is(struct span span, const char *text)
{
    for (size_t i = 0; i < span.length; i++)
        if (!text[i] || lower(span.start[i]) != lower(text[i]))
            return false;
    return text[span.length] == '\0';
}

bool span_to_u64(struct span span, unsigned base, uint64_t *value)
{
    bool has_prefix = span.length > 2 && span.start[0] == '0' && lower(span.start[1]) == 'x';
    base = has_prefix ? 16 : base;
    *value = 0;
    for (size_t i = has_prefix ? 2 : 0; i < span.length; i++) {
        unsigned digit = digit_value(span.start[i]);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return span.length > 0;
}

const char *span_copy(struct span span, struct arena *arena)
{
    return arena_copy_text(arena, span.start, span.length) ?: "";
}

/* Appends the digits at `*text` to `value`. Returns how many there were. */
static long take_digits(const char **text, double *value)
{
    const char *start = *text;
    for (; digit_value(**text) < 10; ++*text)
        *value = *value * 10 + digit_value(**text);
    return *text - start;
}

static double take_exponent(const char **text)
{
    if (lower(**text) != 'e')
        return 0;
    const char *sign = *text + 1, *digits = sign + is_among(*sign, "+-");
    double size = 0;
    if (take_digits(&digits, &size))
        *text = digits;
    return *sign == '-' ? -size : size;
}

bool text_take_decimal(const char **text, double *value)
{
    const char *at = *text;
    double digits = 0, scale = 1;
    long whole = take_digits(&at, &digits), decimals = 0;
    if (*at == '.') {
        at++;
        decimals = take_digits(&at, &digits);
    }
    if (whole + decimals == 0)
        return false;
    double exponent = take_exponent(&at) - (double)decimals;
    for (int i = 0; i < MIN(__builtin_fabs(exponent), 400); i++)
        scale *= 10;
    *value = exponent < 0 ? digits / scale : digits * scale;
    *text = at;
    return true;
}

bool same_name(const char *a, const char *b)
{
    while (*a && lower(*a) == lower(*b))
        a++, b++;
    return lower(*a) == lower(*b);
}
