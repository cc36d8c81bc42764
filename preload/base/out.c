#include "base/out.h"

int out_flush(struct out *out)
{
    if (out->sink && out->used) {
        out->error = out->error ?: out->sink(out->context, out->data, out->used);
        out->used = 0;
    }
    return out->error;
}

void out_bytes_slowly(struct out *out, const char *data, size_t size)
{
    for (;;) {
        size_t part = MIN(size, out->capacity - out->used);
        memcpy(out->data + out->used, data, part);
        out->used += part;
        data += part;
        size -= part;
        if (size == 0 || !out->sink)
            return;
        out_flush(out);
    }
}

ALWAYS_INLINE void put_digits(struct out *out, uint64_t value, unsigned base, int at_least)
{
    char digits[20];
    char *end = digits + sizeof digits, *first = end;
    do {
        *--first = "0123456789abcdef"[value % base];
        value /= base;
    } while (value || end - first < at_least);
    out_bytes(out, first, end - first);
}

void out_u64(struct out *out, uint64_t value)
{
    put_digits(out, value, 10, 1);
}

void out_fixed(struct out *out, double value, int decimals)
{
    double size = __builtin_fabs(value);
    unsigned exponent = 0;
    for (bool huge = size >= 1e18; huge && size >= 10 && exponent < 400; exponent++)
        size /= 10;
    uint64_t unit = 1;
    for (int i = 0; i < decimals; i++)
        unit *= 10;
    uint64_t whole = (uint64_t)size;
    uint64_t fraction = (uint64_t)((size - (double)whole) * (double)unit + 0.5);
    if (value < 0 && (whole || fraction))
        out_char(out, '-');
    out_u64(out, whole + fraction / unit);
    if (decimals) {
        out_char(out, '.');
        put_digits(out, fraction % unit, 10, decimals);
    }
    if (exponent) {
        out_char(out, 'e');
        out_u64(out, exponent);
    }
}

static void put_signed(struct out *out, long value)
{
    if (value < 0)
        out_char(out, '-');
    out_u64(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Writes the conversion that starts just after a '%'. Returns where the format goes on. */
static const char *put_conversion(struct out *out, const char *format, va_list *arguments)
{
    int precision = -1;
    if (*format == '.') {
        precision = format[1] == '*' ? va_arg(*arguments, int) : format[1] - '0';
        format += 2;
    }
    bool is_long = *format == 'l' || *format == 'z';
    format += is_long;
    if (*format == 's') {
        const char *text = va_arg(*arguments, const char *);
        out_bytes(out, text, precision < 0 ? strlen(text) : strnlen(text, precision));
    } else if (*format == 'd') {
        put_signed(out, is_long ? va_arg(*arguments, long) : (long)va_arg(*arguments, int));
    } else if (*format == 'u' || *format == 'x') {
        uint64_t value =
            is_long ? va_arg(*arguments, unsigned long) : (uint64_t)va_arg(*arguments, unsigned);
        put_digits(out, value, *format == 'u' ? 10 : 16, 1);
    } else if (*format == 'f') {
        out_fixed(out, va_arg(*arguments, double), precision < 0 ? 6 : precision);
    } else {
        out_char(out, *format == 'c' ? (char)va_arg(*arguments, int) : *format);
    }
    return format + 1;
}

void out_vformat(struct out *out, const char *format, va_list arguments)
{
    va_list remaining;
    va_copy(remaining, arguments);
    while (*format) {
        const char *percent = strchrnul(format, '%');
        out_bytes(out, format, percent - format);
        format = *percent ? put_conversion(out, percent + 1, &remaining) : percent;
    }
    va_end(remaining);
}

void out_format(struct out *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    out_vformat(out, format, arguments);
    va_end(arguments);
}

char *format_into(char *buffer, size_t size, const char *format, ...)
{
    struct out out = {.data = buffer, .capacity = size - 1};
    va_list arguments;
    va_start(arguments, format);
    out_vformat(&out, format, arguments);
    va_end(arguments);
    buffer[out.used] = '\0';
    return buffer;
}

static int count_bytes(void *total, const char *data, size_t size)
{
    (void)data;
    *(size_t *)total += size;
    return 0;
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    char scratch[64];
    size_t length = 0;
    struct out out = {
        .data = scratch, .capacity = sizeof scratch, .sink = count_bytes, .context = &length};
    va_list arguments;
    va_start(arguments, format);
    out_vformat(&out, format, arguments);
    out_flush(&out);
    out = (struct out){.data = arena_alloc(arena, length + 1), .capacity = length};
    if (out.data)
        out_vformat(&out, format, arguments);
    va_end(arguments);
    return out.data ?: "(out of memory)";
}
