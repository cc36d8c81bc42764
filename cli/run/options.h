/* The arguments of pmcinject run. */
#pragma once

#include "show/show.h"

struct run_options {
    char *const *command;
    struct show_options show;
    unsigned repeats;
    bool is_exact, is_strict, is_outside;
};

/* Options that stand for settings go into our environment, which the program inherits. */
struct run_options run_options_parse(int argc, char **argv);
