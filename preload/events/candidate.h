/* An event on its way into the plan: named, then resolved, then probed. */
#pragma once

#include "events/plan.h"

struct candidate {
    /* Until the plan takes it, `attr` is indexed by core type. */
    struct event event;
    const char *written_name;     /* the label has it too, unless a name= term replaces it */
    const char *base, *modifiers; /* the parts of its name: cycles and u in cycles:u */
    const char *generic_name;     /* the usual name, if it is one of the kernel's generic events */
    unsigned cores;               /* a bit for each core type that counts it; 0 off the core PMU */
    bool is_partial;              /* some type of core does not count it */
    bool is_kernel_only;          /* restricted to user space, it would read 0 */
    bool is_narrowed;             /* it counts user space only, and the user did not ask for that */

    const char *problem; /* why it cannot be counted, or NULL */
    bool is_undefined;   /* the problem is that this CPU has no such event */

    bool is_selected, is_dropped;
    unsigned braces; /* the number of the {...} that it was last named in, or 0 */
    struct candidate *next;
};

/* The attribute for the first core type that counts it, or its only one. */
static inline const struct perf_event_attr *candidate_attr(const struct candidate *candidate)
{
    return &candidate->event.attr[candidate->cores ? __builtin_ctz(candidate->cores) : 0];
}

enum { INTEL_SLOTS_CONFIG = 0x400 };

/* Intel's topdown-* events are shares of `slots`, and open only in a group that it leads. */
static inline bool candidate_needs_slots(const struct candidate *candidate)
{
#ifdef __x86_64__
    const struct perf_event_attr *attr = candidate_attr(candidate);
    return attr->type == PERF_TYPE_RAW && (attr->config & ~0x700ULL) == 0x8000;
#else
    (void)candidate;
    return false;
#endif
}
