/* The names that a function goes by, and the user's patterns for them. */
#pragma once

#include "base/arena.h"

#include <stdatomic.h>

enum { NAME_SIZE = 1024 };

struct names {
    const char *raw; /* as in the symbol table */
    /* Without a version or the suffix of a compiler's clone: foo for foo.isra.0 or foo.part.0. */
    char symbol[NAME_SIZE];
    const char *part; /* ".part.0" if it is only the rest of a partly inlined function; else "" */
    /* Filled in when they are needed. Empty unless it is a C++ function. */
    bool is_demangled;
    char full[NAME_SIZE];      /* int ns::f<long>(long) */
    char qualified[NAME_SIZE]; /* ns::f<long> */
    char bare[NAME_SIZE];      /* ns::f */
};

/* False if the symbol is no function of its own, or its name is too long. */
bool names_set(struct names *names, const char *raw);

/* Its region's name. */
char *names_region(struct names *names, char region[NAME_SIZE]);

/* One item of PMC_FUNCTIONS. */
struct pattern {
    const char *text, *name;
    const char *library; /* or NULL */
    bool is_glob;
    bool is_identifier;
    atomic_bool matched, hooked, called;
};

void pattern_parse(struct pattern *pattern, struct arena *arena, const char *text);
bool pattern_matches_library(const struct pattern *pattern, const char *path);
bool pattern_matches(const struct pattern *pattern, struct names *names);
