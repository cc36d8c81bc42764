/* The user's settings, from the environment and the INI file. Read once, then never changed. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum report_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_JSONL, FORMAT_CSV };

enum marker_source { MARKERS_PAPI = 1, MARKERS_LIKWID = 2, MARKERS_OPENMP = 4 };

/* Where task-clock, faults and context switches come from. */
enum source_choice { SOURCE_CHOICE_AUTO, SOURCE_CHOICE_RUSAGE };

/* How markers read counters: the fastest exact way, in user space even if slower, or by read(). */
enum read_choice { READ_CHOICE_AUTO, READ_CHOICE_USER, READ_CHOICE_SYSCALL };

/* One `name = text` of [sets] or [metrics]. */
struct definition {
    const char *name, *text;
    const char *origin; /* "file:line", for messages */
    struct definition *next;
};

/* The definition of that name, in any letter case, or NULL. */
const struct definition *definition_find(const struct definition *list, const char *name);

/* A list of names ends with NULL, and is itself NULL where the user set nothing. */
struct settings {
    const char *events; /* NULL: the default ones */
    const char *output; /* as typed, with its % fields; NULL: standard error */
    enum report_format format;
    const char **only;
    uint64_t interval_ns; /* 0: off */
    const char **functions;
    unsigned markers; /* of enum marker_source */
    enum source_choice source;
    enum read_choice read;
    struct definition *sets, *metrics;
};

/*
 * Never fails: a mistake becomes a warning and leaves the default. `program_events`, if not NULL,
 * stands in for an events setting that the user has not made.
 */
void settings_load(struct settings *settings, struct arena *arena, const char *program_events);
