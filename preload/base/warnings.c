#include "base/warnings.h"

#include "base/out.h"

#include <stdatomic.h>

static char warnings[WARNINGS_LIMIT - 1][WARNING_SIZE];
static atomic_bool is_written[WARNINGS_LIMIT - 1];
static atomic_size_t claimed;

static bool is_among_first(size_t count, const char *text)
{
    for (size_t i = 0; i < MIN(count, LENGTH_OF(warnings)); i++)
        if (is_written[i] && strcmp(warnings[i], text) == 0)
            return true;
    return false;
}

void warning_add(const char *format, ...)
{
    char text[WARNING_SIZE] = "";
    struct out out = {.data = text, .capacity = sizeof text - 1};
    va_list arguments;
    va_start(arguments, format);
    out_vformat(&out, format, arguments);
    va_end(arguments);
    if (is_among_first(claimed, text))
        return;
    size_t slot = claimed++;
    if (slot < LENGTH_OF(warnings)) {
        memcpy(warnings[slot], text, sizeof text);
        is_written[slot] = true;
    }
}

size_t warnings_list(const char *texts[WARNINGS_LIMIT])
{
    size_t count = 0, slots = claimed;
    /* Two threads can add the same text at once, so it is checked again here. */
    for (size_t i = 0; i < MIN(slots, LENGTH_OF(warnings)); i++)
        if (is_written[i] && !is_among_first(i, warnings[i]))
            texts[count++] = warnings[i];
    if (slots > LENGTH_OF(warnings))
        texts[count++] = "further warnings were left out";
    return count;
}

size_t warnings_count(void)
{
    return claimed;
}

void warnings_truncate(size_t count)
{
    for (size_t i = count; i < LENGTH_OF(warnings); i++)
        is_written[i] = false;
    claimed = count;
}
