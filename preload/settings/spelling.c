#include "settings/spelling.h"

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool same(char a, char b)
{
    return (a == '_' ? '-' : a | 0x20) == (b == '_' ? '-' : b | 0x20);
}

/* How many letters must be added, removed, replaced or swapped. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t rows[3][SPELLING_SIZE] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            int cost = (int)j;
            if (i > 0)
                cost = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                cost = MIN(cost, two_above[j - 2] + 1);
            row[j] = cost;
        }
    }
    return rows[a_length % 3][b_length];
}

void spelling_offer(struct spelling *spelling, const char *known)
{
    size_t typed_length = strnlen(spelling->typed, SPELLING_SIZE), known_length = strlen(known);
    size_t longer = MAX(typed_length, known_length), allowed = MIN(1 + longer / 6, (size_t)3);
    if (longer >= SPELLING_SIZE || longer - MIN(typed_length, known_length) > allowed)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, known, known_length);
    if (distance <= allowed && (!spelling->nearest[0] || distance < spelling->distance)) {
        memcpy(spelling->nearest, known, known_length + 1);
        spelling->distance = distance;
    }
}
