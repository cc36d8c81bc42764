/* Tells from a program's file whether the library can work inside it. */
#pragma once

#include <stdbool.h>

struct program {
    /* Why not, to follow its name: "is statically linked". NULL also if the file does not tell. */
    const char *obstacle;
    bool is_privileged; /* so the kernel takes perf's counters off it as it starts */
};

/* `name` is looked up in PATH. */
struct program program_inspect(const char *name);
