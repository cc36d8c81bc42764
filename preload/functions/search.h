/* Finds the wanted functions in a module and hooks them. One thread at a time may call it. */
#pragma once

#include "functions/calls.h"
#include "functions/module.h"
#include "functions/names.h"

struct wanted {
    struct pattern *patterns;
    size_t pattern_count;
    struct taps *taps;
};

/*
 * Does nothing to a module that is hooked already. What cannot be hooked goes into the ledger.
 * Returns NULL, or why the module's file cannot be read.
 */
const char *search_module(const struct module *module, const struct wanted *wanted,
                          bool may_be_running);
