#include "report/escape.h"

enum { NOT_UTF8 = 0x110000, ESCAPED_BYTE_WIDTH = 4 };

struct character {
    uint32_t code; /* NOT_UTF8 for a stray byte */
    unsigned size;
};

struct range {
    uint32_t first, last;
};

/* Controls, line separators and what reorders the text around it. */
static const struct range controls[] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
                                        {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};

/* wcwidth needs the locale, so the larger blocks of each width are listed here. */
static const struct range zero_width[] = {
    {0x300, 0x36f},   {0x483, 0x489},   {0x591, 0x5bd},   {0x64b, 0x65f},   {0xe31, 0xe31},
    {0xe34, 0xe3a},   {0xe47, 0xe4e},   {0x1160, 0x11ff}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff},
    {0x200b, 0x200d}, {0x2060, 0x2064}, {0x20d0, 0x20ff}, {0x3099, 0x309a}, {0xfe00, 0xfe0f},
    {0xfe20, 0xfe2f}, {0xfeff, 0xfeff}};
static const struct range double_width[] = {
    {0x1100, 0x115f},   {0x231a, 0x231b},   {0x26a1, 0x26a1},   {0x2705, 0x2705},
    {0x2728, 0x2728},   {0x274c, 0x274c},   {0x2b50, 0x2b50},   {0x2e80, 0x303e},
    {0x3041, 0xa4cf},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},   {0xfe30, 0xfe6f},
    {0xff01, 0xff60},   {0xffe0, 0xffe6},   {0x1f300, 0x1f64f}, {0x1f680, 0x1f6ff},
    {0x1f7e0, 0x1f7f0}, {0x1f90c, 0x1f9ff}, {0x1fa70, 0x1faff}, {0x20000, 0x3fffd}};

static bool is_within(uint32_t code, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count && ranges[i].first <= code; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

static struct character decode(const char *text)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const struct character stray = {NOT_UTF8, 1};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return (struct character){bytes[0], 1};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return stray;
    unsigned size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7f >> size);
    for (unsigned i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return stray;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < lowest[size] || code >= NOT_UTF8 || is_surrogate ? stray
                                                                   : (struct character){code, size};
}

static bool is_printable(uint32_t code)
{
    return code != NOT_UTF8 && !is_within(code, controls, LENGTH_OF(controls));
}

static void put_hex(struct out *out, uint32_t value, int digits)
{
    while (digits--)
        out_char(out, "0123456789abcdef"[value >> 4 * digits & 15]);
}

static void put_printable(struct out *out, const char *text, struct character character)
{
    if (is_printable(character.code)) {
        out_bytes(out, text, character.size);
        return;
    }
    for (unsigned i = 0; i < character.size; i++) {
        out_text(out, "\\x");
        put_hex(out, (unsigned char)text[i], 2);
    }
}

/* Copies the characters that need care in no format, which are nearly all. Returns the rest. */
static const char *put_ordinary(struct out *out, const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\' && *end != '<')
        end++;
    out_bytes(out, text, end - text);
    return end;
}

static void put_json_character(struct out *out, const char *text, struct character character)
{
    if (character.code < 0x80 || (character.code != NOT_UTF8 && !is_printable(character.code))) {
        out_text(out, "\\u");
        put_hex(out, character.code, 4);
        return;
    }
    if (character.code == NOT_UTF8)
        out_char(out, '\\');
    put_printable(out, text, character);
}

void escape_json(struct out *out, const char *text)
{
    if (!text) {
        out_text(out, "null");
        return;
    }
    out_char(out, '"');
    while (*(text = put_ordinary(out, text))) {
        struct character character = decode(text);
        if (*text == '"' || *text == '\\')
            out_bytes(out, (char[]){'\\', *text}, 2);
        else
            put_json_character(out, text, character);
        text += character.size;
    }
    out_char(out, '"');
}

void escape_csv(struct out *out, const char *text)
{
    while (*(text = put_ordinary(out, text))) {
        struct character character = decode(text);
        if (*text == '"')
            out_text(out, "\"\"");
        else if (*text == '\n' || *text == '\t')
            out_char(out, *text);
        else
            put_printable(out, text, character);
        text += character.size;
    }
}

bool needs_csv_quotes(const char *text)
{
    /* Spreadsheets in many countries split at semicolons. */
    while (*text && *text != ',' && *text != ';' && *text != '"' && *text != '\n' && *text != '\t')
        text++;
    return *text;
}

bool looks_like_formula(const char *text)
{
    while (*text == ' ')
        text++;
    return *text && strchr("=+-@\t\n", *text);
}

static size_t width_of(struct character character)
{
    if (!is_printable(character.code))
        return ESCAPED_BYTE_WIDTH * character.size;
    if (is_within(character.code, zero_width, LENGTH_OF(zero_width)))
        return 0;
    return 1 + is_within(character.code, double_width, LENGTH_OF(double_width));
}

size_t terminal_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        struct character character = decode(text);
        width += width_of(character);
        text += character.size;
    }
    return width;
}

size_t escape_terminal(struct out *out, const char *text, size_t max_width)
{
    const char *ellipsis = terminal_width(text) > max_width ? "..." : "";
    size_t width = strlen(ellipsis);
    while (*text) {
        struct character character = decode(text);
        if (width + width_of(character) > max_width)
            break;
        put_printable(out, text, character);
        width += width_of(character);
        text += character.size;
    }
    out_text(out, ellipsis);
    return width;
}
