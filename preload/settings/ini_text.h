/* INI text as people save it, turned into a list of entries. */
#pragma once

#include "settings/span.h"

struct ini_entry {
    const char *section, *name;
    const char *value; /* without comments or enclosing quotes; its lines are joined by \n */
    unsigned line;
    struct ini_entry *next;
};

/*
 * The entries in their order. A line that makes no sense becomes a warning that names `path`.
 * Uses malloc only for a very long line. Not thread-safe, as inih's options are global.
 */
struct ini_entry *ini_text_parse(struct arena *arena, struct span text, const char *path);
