/*
 * Tells, by two loads, that a thread has had no page fault and no context switch since its
 * software counters were last read, so that they need not be read again.
 *
 * It is the mapping of the page-faults counter itself. The kernel bumps the page's `lock` whenever
 * it schedules the thread in. And the event samples, with a period too long ever to run out; but
 * PERF_EVENT_IOC_PERIOD leaves nothing of the current period, so the very next fault writes one
 * sample and moves `data_head`. That single shot is what makes it cheap: a burst of a million
 * faults pays for one sample. A context switch also takes the shot away, so any trip disarms it.
 */
#pragma once

#include "base/macros.h"
#include "counters/perf.h"

#define TRIPWIRE_PERIOD (1ULL << 62)

struct tripwire {
    perf_page *page; /* a blank one if there is no mapping */
    uint64_t head;   /* of a quiet page; an impossible one while it is not armed */
    uint32_t lock;
    bool is_mapped, sees_faults;
    struct descriptor *descriptor;
    /* Arming costs as much as a read, so it waits for a calm that has to be the longer, the
     * sooner the last arming tripped. */
    uint32_t calm_reads, patience, armed_at;
};

ALWAYS_INLINE bool tripwire_saw_switch(const struct tripwire *tripwire)
{
    return tripwire->page->lock != tripwire->lock;
}

ALWAYS_INLINE bool tripwire_is_quiet(const struct tripwire *tripwire)
{
    return !tripwire_saw_switch(tripwire) && tripwire->page->data_head == tripwire->head;
}

/* One that is always quiet, or never. */
void tripwire_init_constant(struct tripwire *tripwire, bool is_quiet);

/* Maps the descriptor's event. Unless it `sees_faults`, only switches trip it. */
void tripwire_init(struct tripwire *tripwire, struct descriptor *descriptor, bool sees_faults);

void tripwire_release(struct tripwire *tripwire);

/*
 * Call just before reading the counters. `lock` is the page's, up to which that read will cover the
 * switches; `marker` is the number of markers run so far.
 */
void tripwire_reset(struct tripwire *tripwire, uint32_t lock, uint32_t marker);

/* Call after that read: whether it found any count changed. */
static inline void tripwire_note_read(struct tripwire *tripwire, bool changed)
{
    tripwire->calm_reads = changed ? 0 : tripwire->calm_reads + 1;
}
