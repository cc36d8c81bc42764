/* Functions that would not work as before if they were hooked. */
#pragma once

/* Why the function with this symbol must be left alone, or NULL. */
const char *unsafe_reason(const char *symbol);
