#include "base/warnings.h"

#include "base/out.h"

#include <stdatomic.h>

/* Together they leave one place for saying that some were left out. */
enum { LIST_SIZE = WARNINGS_LIMIT / 2 - 1 };

struct list {
    atomic_size_t claimed;
    atomic_bool is_written[LIST_SIZE];
    char texts[LIST_SIZE][WARNING_SIZE];
};

static struct list lasting, passing;

static bool is_among_first(const struct list *list, size_t count, const char *text)
{
    for (size_t i = 0; i < MIN(count, (size_t)LIST_SIZE); i++)
        if (list->is_written[i] && strcmp(list->texts[i], text) == 0)
            return true;
    return false;
}

PRINTF_LIKE(2, 0) static void add(struct list *list, const char *format, va_list arguments)
{
    char text[WARNING_SIZE] = "";
    struct out out = {.data = text, .capacity = sizeof text - 1};
    out_vformat(&out, format, arguments);
    if (is_among_first(list, list->claimed, text))
        return;
    size_t slot = list->claimed++;
    if (slot < LIST_SIZE) {
        memcpy(list->texts[slot], text, sizeof text);
        list->is_written[slot] = true;
    }
}

void warning_add(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(&lasting, format, arguments);
    va_end(arguments);
}

void warning_add_for_now(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(&passing, format, arguments);
    va_end(arguments);
}

static void truncate_list(struct list *list, size_t count)
{
    for (size_t i = count; i < MIN(list->claimed, (size_t)LIST_SIZE); i++)
        list->is_written[i] = false;
    list->claimed = count;
}

size_t warnings_list(const char *texts[WARNINGS_LIMIT])
{
    size_t count = 0, lasting_count = lasting.claimed, passing_count = passing.claimed;
    /* Two threads can add the same text at once, so it is checked again here. */
    for (size_t i = 0; i < MIN(lasting_count, (size_t)LIST_SIZE); i++)
        if (lasting.is_written[i] && !is_among_first(&lasting, i, lasting.texts[i]))
            texts[count++] = lasting.texts[i];
    for (size_t i = 0; i < MIN(passing_count, (size_t)LIST_SIZE); i++)
        if (!is_among_first(&lasting, lasting_count, passing.texts[i]))
            texts[count++] = passing.texts[i];
    if (MAX(lasting_count, passing_count) > LIST_SIZE)
        texts[count++] = "further warnings were left out";
    truncate_list(&passing, 0);
    return count;
}

size_t warnings_count(void)
{
    return lasting.claimed;
}

void warnings_truncate(size_t count)
{
    truncate_list(&lasting, count);
    truncate_list(&passing, 0);
}
