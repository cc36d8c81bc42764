/* Everything that the library keeps for one live thread. */
#pragma once

#include "counters/groups.h"
#include "counters/software.h"
#include "counters/totals.h"
#include "regions/regions.h"

/* A marker takes its fast path when the gate is exactly GATE_OPEN. */
enum gate {
    GATE_COUNTED = 1,   /* missing before the start, after the end, and in a child's wiped copy */
    GATE_WARM = 2,      /* set up for markers */
    GATE_SLOW = 4,      /* has groups to read, or no steady timestamp counter */
    GATE_HELD = 8,      /* a report is reading its regions */
    GATE_PAUSED = 16,   /* by the program */
    GATE_OWN_WORK = 32, /* running the library's code */
    GATE_DIRECT = 64,   /* slow only for its groups, and those are direct */
    GATE_FORKING = 128, /* this may be a child's copy, whose counters must not be touched */
    GATE_OPEN = GATE_COUNTED | GATE_WARM,
    GATE_STOPPED = GATE_PAUSED | GATE_OWN_WORK,
};

/* The ways into a marker, each of which runs a different number of instructions unmeasured. */
enum marker_entry {
    SOURCE_BEGIN,
    SOURCE_END,
    FUNCTION_BEGIN,
    FUNCTION_END,
    LIVE_READ,
    OTHER_ENTRY,
    MARKER_ENTRIES
};

/* What pmc_read hands out while the tripwire is quiet. */
struct live_counts {
    uint64_t since, span; /* in ticks: when `events` were right, and for how long that will do */
    uint64_t ns_per_tick; /* times 2^32 */
    uint64_t elapsed_ns;  /* the most that has been handed out on top of them */
    uint32_t version;     /* of the software values that they came from */
    int count;
    uint64_t *own; /* by channel: what the calls themselves have added to grouped events */
    struct live_count {
        uint64_t value, clock_mask; /* all ones for CPU time */
    } * events;
};

struct thread {
    _Alignas(64) atomic_uint gate;
    /* Odd while the thread changes the rest. A report checks it, and a signal handler's marker. */
    atomic_uint sequence;
    struct software software;
    struct regions regions;
    struct live_counts live;
    struct groups groups;
    int64_t *changes;                  /* by channel; 0 between markers */
    int64_t *own_cost[MARKER_ENTRIES]; /* by channel: what to take out on entering that way */

    struct counters counters;
    struct totals totals;   /* working space */
    double *metric_inputs;  /* likewise, by event */
    struct totals excluded; /* counted while paused; during a pause, the totals so far, negated */
    struct arena arena;     /* holds all of the thread, this struct included */
    atomic_bool has_regions, was_interrupted;
    uint64_t started_ns;
    int destructor_rounds;
    unsigned abandoned_sequence; /* if odd, of a marker that a report has waited for in vain */
    struct thread_start {
        void *(*routine)(void *);
        void *argument;
    } start;
    struct thread *next, **link; /* in the registry; `link` is what points at this one */
    struct descriptor descriptors[];
};

/* Never NULL: it points at one of these two stand-ins when the thread has no counters. */
extern _Thread_local struct thread *this_thread;
extern struct thread thread_not_yet_counted, thread_not_counted;

ALWAYS_INLINE unsigned thread_gate(const struct thread *thread)
{
    return atomic_load_explicit(&thread->gate, memory_order_acquire);
}

ALWAYS_INLINE unsigned thread_sequence(const struct thread *thread)
{
    return atomic_load_explicit(&thread->sequence, memory_order_relaxed);
}

ALWAYS_INLINE bool thread_is_busy(const struct thread *thread)
{
    return thread_sequence(thread) & 1;
}

/* These two bracket every change to a warm thread. Only the thread itself calls them. */
ALWAYS_INLINE void thread_enter(struct thread *thread)
{
    atomic_store_explicit(&thread->sequence, thread_sequence(thread) + 1, memory_order_relaxed);
    cpu_order_stores();
}

ALWAYS_INLINE void thread_leave(struct thread *thread)
{
    atomic_store_explicit(&thread->sequence, thread_sequence(thread) + 1, memory_order_release);
}

/* A blank thread, in the memory of `retired` unless that is NULL. NULL without memory. */
struct thread *thread_new(struct thread *retired);

/* Sets the calling thread up for markers. False without memory. */
bool thread_warm_up(struct thread *thread);

/* Gives back all but the memory that thread_new can use again. */
void thread_retire(struct thread *thread);

/* Stop and restart the regions' measuring, for `reason`: GATE_PAUSED or GATE_OWN_WORK. */
void thread_stop(struct thread *thread, enum gate reason);
void thread_restart(struct thread *thread, enum gate reason);
