/* Hosts built with AddressSanitizer. */
#include "base/macros.h"

const char *__asan_default_options(void);

/* gcc's runtime stops the program if any library is loaded before it, lest that one replace malloc.
 * We do not. ASAN_OPTIONS still applies, and a definition in the program itself wins. */
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
