/* Writes a merged report. */
#pragma once

#include "merge/merge.h"

enum show_format { SHOW_TEXT, SHOW_JSON, SHOW_JSONL, SHOW_CSV, SHOW_HTML };

struct show_options {
    const char *path; /* NULL or "-": write to `fd` */
    int fd;
    enum show_format format;
    bool unabridged; /* text with every row */
};

/* The format called `name`; if that is NULL, by the path's ending, else text. Exits if unknown. */
enum show_format show_format_for(const char *name, const char *path);

/* False after a message. */
bool merged_write(const struct merged *merged, const struct show_options *options);
