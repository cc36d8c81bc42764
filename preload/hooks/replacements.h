/*
 * PAPI's and LIKWID's markers as ours. We export none of their names, which would change what weak
 * references and dlsym find even without the setting. Their own functions are made to jump here
 * instead, so it does not matter how those were linked or loaded.
 */
#pragma once

#include "functions/calls.h"

/* Each ends with a zeroed entry. */
extern const struct tap papi_replacements[], likwid_replacements[];

#define REPLACEMENT(name, function)                             \
    {                                                           \
        .symbol = (name), .loss = "its calls are not measured", \
        .replacement = (void (*)(void))(function)               \
    }
