/* The definition that one of our hooks hides: libc's, or another preloaded library's. */
#pragma once

#include <dlfcn.h>

/* Looked up at first use. dlsym is unsafe in a signal handler and after fork, so a hook that may
 * run there must have its first use at start-up. */
#define NEXT(function)                                                            \
    ({                                                                            \
        static __typeof__(function) *_Atomic next_;                               \
        __typeof__(function) *known_ = next_;                                     \
        if (!known_)                                                              \
            next_ = known_ = (__typeof__(function) *)dlsym(RTLD_NEXT, #function); \
        known_;                                                                   \
    })

/* Defines next_<function>(), and a constructor that makes that first use. It comes before the
 * one that hooks functions, which would count what dlsym calls. */
#define DEFINE_NEXT(function)                                                \
    static __typeof__(function) *next_##function(void)                       \
    {                                                                        \
        return NEXT(function);                                               \
    }                                                                        \
    __attribute__((constructor(101))) static void find_next_##function(void) \
    {                                                                        \
        next_##function();                                                   \
    }
