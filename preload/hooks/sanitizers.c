/* Hosts built with sanitizers. */
#include "base/macros.h"

#include <stddef.h>

const char *__asan_default_options(void);

/* gcc's runtime stops the program if any library is loaded before it, lest that one replace malloc.
 * We do not. ASAN_OPTIONS still applies, and a definition in the program itself wins. */
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/*
 * ThreadSanitizer watches memcpy and its kin but cannot see our locks, so it would accuse the host
 * of races in our memory. These stand in for them within the library, and use entries of libc that
 * it does not watch. A build that checks our own code keeps the watched ones.
 */
#if !defined __SANITIZE_THREAD__ && !defined __SANITIZE_ADDRESS__
#define DEFINE_UNWATCHED(name, source_type)                                            \
    void *libc_##name(void *, source_type, size_t, size_t) __asm__("__" #name "_chk"); \
    void *own_##name(void *, source_type, size_t) __asm__(#name);                      \
    __attribute__((used)) void *own_##name(void *to, source_type from, size_t size)    \
    {                                                                                  \
        size_t room = size;                                                            \
        __asm__("" : "+r"(room)); /* or clang makes this a call to itself */           \
        return libc_##name(to, from, size, room);                                      \
    }

DEFINE_UNWATCHED(memcpy, const void *)
DEFINE_UNWATCHED(memmove, const void *)
DEFINE_UNWATCHED(memset, int)
#endif
