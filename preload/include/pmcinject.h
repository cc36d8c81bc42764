/*
 * Region markers and live counts for libpmcinject, for C and C++.
 *
 * Nothing needs linking: the calls reach the library when it is preloaded. Without it they do
 * nothing and return 0 (pmc_event_index: -1). -DPMC_DISABLE compiles them out. All of them act on
 * the calling thread, keep errno and take no lock once the thread is warm.
 */
#ifndef PMCINJECT_H
#define PMCINJECT_H

#include <stdint.h>

/* Stands for a count that is not known, such as that of an event which never got a counter. */
#define PMC_UNKNOWN (~(uint64_t)0)

struct pmc_event {
    const char *name; /* as it was asked for */
    const char *unit; /* "ns", or "" for a plain count */
    const char *description;
    const char *source; /* "perf" or "rusage" */
    const char *scope;  /* "all", "user" or "kernel" */
};

struct pmc_span {
    uint64_t wall_ns;
    uint64_t ticks; /* of the timestamp counter */
    uint64_t context_switches;
};

struct pmc_result {
    uint64_t calls;
    struct pmc_span total, last; /* of the finished calls, and of the last one */
};

/* PMC_ADDRESS_(symbol, pointer) sets the pointer to the library's function, or to null. */
#if defined(PMC_DISABLE)
#define PMC_ADDRESS_(symbol, pointer) ((pointer) = 0)
#elif defined(__x86_64__) && !defined(__ILP32__)
/* A weak declaration would do in position-independent code only: elsewhere the linker turns it
 * into a constant null. An entry in the global offset table is always left to the loader. */
#define PMC_ADDRESS_(symbol, pointer)                                           \
    __asm__(".weak " #symbol "\n\t{movq " #symbol                               \
            "@GOTPCREL(%%rip), %0|mov %0, QWORD PTR " #symbol "@GOTPCREL[rip]}" \
            : "=r"(pointer))
#elif defined(__aarch64__)
#define PMC_ADDRESS_(symbol, pointer)                                                           \
    __asm__(".weak " #symbol "\n\tadrp %0, :got:" #symbol "\n\tldr %0, [%0, :got_lo12:" #symbol \
            "]"                                                                                 \
            : "=r"(pointer))
#else
#define PMC_DISABLE
#define PMC_ADDRESS_(symbol, pointer) ((pointer) = 0)
#endif

/* clang-format off */
#define PMC_VOID_(name, parameters, arguments) \
    static __inline__ __attribute__((always_inline, unused)) void pmc_##name parameters \
    { \
        void (*pmc_call_) parameters; \
        PMC_ADDRESS_(pmcinject_##name, pmc_call_); \
        if (pmc_call_) \
            pmc_call_ arguments; \
    }
#define PMC_INT_(name, parameters, arguments, absent) \
    static __inline__ __attribute__((always_inline, unused)) int pmc_##name parameters \
    { \
        int (*pmc_call_) parameters; \
        PMC_ADDRESS_(pmcinject_##name, pmc_call_); \
        return pmc_call_ ? pmc_call_ arguments : (absent); \
    }

/* void pmc_begin(const char *name): regions nest, overlap and recurse; names go by content. */
PMC_VOID_(begin, (const char *name), (name))

/* void pmc_end(const char *name): ends the newest open region of that name. */
PMC_VOID_(end, (const char *name), (name))

/* int pmc_read(values, capacity): the thread's counts so far, in the events' order. Returns how
 * many it has stored. */
PMC_INT_(read, (uint64_t *values, int capacity), (values, capacity), 0)

/* int pmc_event_count(void): how many events are counted. */
PMC_INT_(event_count, (void), (), 0)

/* int pmc_event_index(event): its position in pmc_read's values, or -1. */
PMC_INT_(event_index, (const char *event), (event), -1)

/* int pmc_event_info(index, event): fills in `event`. Returns 1, or 0 if there is no such index. */
PMC_INT_(event_info, (int index, struct pmc_event *event), (index, event), 0)

/* int pmc_dropped(index, name, reason): an event that could not be counted, and why. Returns 1, or
 * 0 past the last. */
PMC_INT_(dropped, (int index, const char **name, const char **reason), (index, name, reason), 0)

/* int pmc_warm_up(void): takes the thread's set-up cost now, not at its first marker. Returns 1 if
 * the thread is measured. */
PMC_INT_(warm_up, (void), (), 0)

/* int pmc_region_result(name, result): the thread's finished calls of that name, under all parents.
 * Returns 1, or 0 if the thread has no such region. */
PMC_INT_(region_result, (const char *name, struct pmc_result *result), (name, result), 0)

/* int pmc_region_counts(name, totals, last, capacity): the same calls' counts, in the events' order.
 * Either array may be null. Returns how many it has stored in each. */
PMC_INT_(region_counts, (const char *name, uint64_t *totals, uint64_t *last, int capacity),
         (name, totals, last, capacity), 0)

/* int pmc_region_metric(name, metric, value): a metric over the same calls. Returns 1, or 0 if it
 * is not known. */
PMC_INT_(region_metric, (const char *name, const char *metric, double *value),
         (name, metric, value), 0)

/* void pmc_region_reset(name): forgets all so far of the thread's region and of those
 * inside it; of all regions if the name is null. */
PMC_VOID_(region_reset, (const char *name), (name))

/* void pmc_pause(void), pmc_resume(void): what the thread does in between is in no count. */
PMC_VOID_(pause, (void), ())
PMC_VOID_(resume, (void), ())

/* int pmc_report(void): writes a report of the whole process so far. Returns 1 if it has. */
PMC_INT_(report, (void), (), 0)
/* clang-format on */

static __inline__ __attribute__((always_inline, unused)) void
pmc_scope_end_(const char *const *name)
{
    pmc_end(*name);
}

static __inline__ __attribute__((always_inline, unused)) const char *
pmc_scope_begin_(const char *name)
{
    pmc_begin(name);
    return name;
}

#define PMC_JOIN_(a, b) a##b
#define PMC_UNIQUE_(prefix, number) PMC_JOIN_(prefix, number)
#define PMC_QUOTE_(text) #text

#ifdef PMC_DISABLE
#define PMC_SCOPE(name) ((void)sizeof(name))
#define PMC_DEFAULT_EVENTS(events) struct pmc_event
#else
/* A region until the end of the block. The name must stay as it is for that long. */
#define PMC_SCOPE(name)                                    \
    const char *const PMC_UNIQUE_(pmc_scope_, __COUNTER__) \
        __attribute__((cleanup(pmc_scope_end_), unused)) = pmc_scope_begin_(name)

/* At file scope, with a string literal: the events to count where no setting names any. */
#define PMC_DEFAULT_EVENTS(events)                           \
    __asm__(".pushsection .note.pmcinject, \"a\", %note\n"   \
            ".balign 4\n"                                    \
            ".long 10, 2f - 1f, 1\n"                         \
            ".asciz \"pmcinject\"\n"                         \
            ".balign 4\n"                                    \
            "1: .ascii " PMC_QUOTE_(events) "\n"             \
                                            ".byte 0\n"      \
                                            "2: .balign 4\n" \
                                            ".popsection")
#endif

#endif
