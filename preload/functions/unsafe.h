/* Functions that would not work as before if they were hooked. */
#pragma once

#include "functions/module.h"

/* Why the function with this symbol must be left alone, or NULL. */
const char *unsafe_reason(const struct module *module, const char *symbol);
