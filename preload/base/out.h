/* Text output without stdio, malloc or the locale. */
#pragma once

#include "base/arena.h"
#include "base/macros.h"

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

/* Takes a full buffer's worth of bytes. Returns 0, or -errno. */
typedef int out_sink(void *context, const char *data, size_t size);

/* Set `data` and `capacity`. Without a sink, what does not fit is cut off. */
struct out {
    char *data;
    size_t used, capacity;
    out_sink *sink;
    void *context;
    int error; /* the sink's first; nothing more is sent after it */
};

/* Sends what is buffered to the sink. Returns `error`. */
int out_flush(struct out *out);

void out_bytes_slowly(struct out *out, const char *data, size_t size);

static inline void out_bytes(struct out *out, const char *data, size_t size)
{
    if (UNLIKELY(size > out->capacity - out->used)) {
        out_bytes_slowly(out, data, size);
        return;
    }
    memcpy(out->data + out->used, data, size);
    out->used += size;
}

static inline void out_text(struct out *out, const char *text)
{
    out_bytes(out, text, strlen(text));
}

static inline void out_char(struct out *out, char character)
{
    out_bytes(out, &character, 1);
}

void out_u64(struct out *out, uint64_t value);

/* A finite value with that many decimals, at most 9. From 1e18 on, it has an exponent. */
void out_fixed(struct out *out, double value, int decimals);

/* Knows %s, %.*s, %c, %d, %u, %x (the last three also with l or z), %.Nf and %%. No widths. */
void out_format(struct out *out, const char *format, ...) PRINTF_LIKE(2, 3);
void out_vformat(struct out *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Formats into `buffer`, cutting off what does not fit, and returns it. */
char *format_into(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Formats into the arena. Never NULL: without memory, the text says so. */
const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
