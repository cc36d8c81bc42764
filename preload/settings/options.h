/* The table of options: each one's name, and how its text becomes a field of the settings. */
#pragma once

#include "settings/settings.h"

struct option_entry {
    const char *name; /* the INI key; the variable is PMC_ and this in capitals */
    /* Stores the value and returns NULL, or leaves all alone and returns what is expected. */
    const char *(*parse)(struct settings *settings, struct arena *arena, const char *text);
};

enum { OPTION_COUNT = 9 };

/* In the order in which they must be applied. */
extern const struct option_entry option_table[OPTION_COUNT];
