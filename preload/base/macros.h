/* Small macros that every layer uses. */
#pragma once

#include <sys/param.h> /* MIN, MAX */

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Marks the API and the hooks; everything else is hidden from the host. */
#define EXPORT __attribute__((visibility("default")))
/* On a declaration, it saves the markers a look into the global offset table. */
#define HIDDEN __attribute__((visibility("hidden")))

/* Keeps the compiler from moving memory accesses across it. */
#define COMPILER_BARRIER() __asm__ volatile("" ::: "memory")

/* Adds `item` to a list that is linked by `next` and known by its two ends. */
#define LIST_APPEND(first, last, item) \
    (*((last) ? &(last)->next : &(first)) = (item), (last) = (item))

/* Reads that race on purpose and are validated afterwards, which ThreadSanitizer cannot know. */
#ifdef __SANITIZE_THREAD__
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#define RACING(expression)                            \
    ({                                                \
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__); \
        __auto_type result_ = expression;             \
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);   \
        result_;                                      \
    })
#else
#define RACING(expression) (expression)
#endif

/* Defines the string `name` from files, given as .incbin directives. */
#define EMBED(name, files)                                                                      \
    __asm__(".pushsection .rodata." #name ",\"a\"\n.globl " #name "\n.hidden " #name "\n" #name \
            ":\n" files ".byte 0\n.popsection");                                                \
    extern const char name[] __attribute__((visibility("hidden")))

#define NS_PER_SECOND 1000000000ULL
