/* Finds the known name that a misspelt one was meant to be. */
#pragma once

#include <stddef.h>

enum { SPELLING_SIZE = 96 };

/* Set `typed` and zero the rest. */
struct spelling {
    const char *typed;
    char nearest[SPELLING_SIZE]; /* empty until a name comes close enough */
    size_t distance;
};

/* Keeps `known` if it is a near miss and the nearest so far. Case and - or _ make no difference. */
void spelling_offer(struct spelling *spelling, const char *known);
