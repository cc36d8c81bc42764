#include "base/proc.h"

#include <string.h>

/* Reads the number that follows the first separator from `text` on. */
static bool number_after(const char *text, char separator, uint64_t *value)
{
    const char *digit = text ? strchr(text, separator) : NULL;
    if (!digit)
        return false;
    *value = 0;
    for (digit++; *digit >= '0' && *digit <= '9'; digit++)
        *value = 10 * *value + (*digit - '0');
    return true;
}

bool proc_stat_field(const char *stat, int field, uint64_t *value)
{
    /* The second field is the thread's name, which may hold anything. */
    const char *text = strrchr(stat, ')');
    for (int i = 2; i < field && text; i++)
        text = strchr(text + 1, ' ');
    return number_after(text, ' ', value);
}

bool proc_status_field(const char *status, const char *key, uint64_t *value)
{
    return number_after(strstr(status, key), '\t', value);
}
