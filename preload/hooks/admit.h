/* Lets a call from the program in: counts and warms the calling thread if that is still to do. */
#pragma once

#include "threads/thread.h"

/* The calling thread, ready for thread_enter; NULL if the call is to be ignored. */
struct thread *admit_slowly(bool warn_if_interrupted);

ALWAYS_INLINE struct thread *admit(bool warn_if_interrupted)
{
    struct thread *thread = this_thread;
    if (LIKELY((thread_gate(thread) & ~(GATE_SLOW | GATE_DIRECT | GATE_PAUSED)) == GATE_OPEN &&
               !thread_is_busy(thread)))
        return thread;
    return admit_slowly(warn_if_interrupted);
}

/* Whether the software fast path is open. */
ALWAYS_INLINE bool admit_quickly(const struct thread *thread)
{
    return LIKELY(thread_gate(thread) == GATE_OPEN) && LIKELY(!thread_is_busy(thread));
}

/* Whether the fast path for groups that are read in user space is open. */
ALWAYS_INLINE bool admit_directly(const struct thread *thread)
{
    return LIKELY(thread_gate(thread) == (GATE_OPEN | GATE_SLOW | GATE_DIRECT)) &&
           LIKELY(!thread_is_busy(thread));
}
