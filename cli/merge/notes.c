/* The warnings and dropped names of all inputs, each once. */
#include "cli.h"
#include "merge/state.h"

#include <stdio.h>

enum { WARNING_LIMIT = 1000, WARNING_SIZE = 2048 };

static bool is_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

/* A lasting copy, or NULL if the text has come before. */
static const char *copy_if_new(struct merge *merge, const char *text)
{
    uint64_t hash = hash_text(0, text);
    if (table_find(&merge->notes.known, hash, is_text, text))
        return NULL;
    const char *copy = merge_copy_text(merge, text);
    table_add(&merge->notes.known, &merge->arena, hash, (char *)copy);
    return copy;
}

void merge_warn(struct merge *merge, const char *format, ...)
{
    struct notes *notes = &merge->notes;
    char text[WARNING_SIZE] = "further warnings were left out";
    va_list arguments;
    va_start(arguments, format);
    if (notes->warning_count < WARNING_LIMIT)
        vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = copy_if_new(merge, text);
    if (!copy)
        return;
    notes->warnings = array_grow(notes->warnings, notes->warning_count, sizeof *notes->warnings);
    notes->warnings[notes->warning_count++] = copy;
}

static void add_dropped(struct merge *merge, const struct dropped *dropped)
{
    struct notes *notes = &merge->notes;
    char both[WARNING_SIZE];
    if (!copy_if_new(merge,
                     format_into(both, sizeof both, "%s\n%s", dropped->name, dropped->reason)))
        return;
    struct dropped *copy = CLI_NEW(&merge->arena, struct dropped, 1);
    copy->name = merge_copy_text(merge, dropped->name);
    copy->reason = merge_copy_text(merge, dropped->reason);
    LIST_APPEND(notes->dropped, notes->last_dropped, copy);
}

void notes_add(struct merge *merge, const struct report *from, const char *source)
{
    for (const struct dropped *dropped = from->dropped; dropped; dropped = dropped->next)
        add_dropped(merge, dropped);
    for (size_t i = 0; i < from->warning_count; i++)
        merge_warn(merge, "%s%s%s", source ?: "", source ? ": " : "", from->warnings[i]);
}

void notes_finish(struct merge *merge, struct report *report)
{
    report->warnings = merge->notes.warnings;
    report->warning_count = merge->notes.warning_count;
    report->dropped = merge->notes.dropped;
}
