/* Begin and end. Each has three tiers, and falls to the next without undoing anything. */
#include "hooks/markers.h"

#include "hooks/admit.h"
#include "hooks/exports.h"
#include "threads/meter.h"

ALWAYS_INLINE bool is_begin(enum marker_entry entry)
{
    return entry == SOURCE_BEGIN || entry == FUNCTION_BEGIN;
}

ALWAYS_INLINE bool try_mark(struct regions *regions, const char *name, enum marker_entry entry,
                            bool has_groups)
{
    if (UNLIKELY(!name))
        return false;
    return is_begin(entry) ? regions_try_begin(regions, name, has_groups)
                           : regions_try_end(regions, name, has_groups);
}

static void mark_in_any_case(struct thread *thread, const char *name, enum marker_entry entry)
{
    if (is_begin(entry))
        regions_begin(&thread->regions, name, thread_gate(thread) & GATE_PAUSED);
    else
        regions_end(&thread->regions, name);
}

/* For a thread whose meter has been stopped, or had no open region to charge. */
ALWAYS_INLINE void mark_and_restart(struct thread *thread, const char *name,
                                    enum marker_entry entry, bool was_stopped, bool has_groups)
{
    struct regions *regions = &thread->regions;
    const char *unused_memory = thread->arena.next;
    if (UNLIKELY(!try_mark(regions, name, entry, has_groups)))
        mark_in_any_case(thread, name, entry);
    if (regions_any_open(regions))
        meter_start(thread, !was_stopped || thread->arena.next != unused_memory, has_groups);
    thread_leave(thread);
}

ALWAYS_INLINE void mark_with_meter(struct thread *thread, const char *name, enum marker_entry entry,
                                   bool has_groups)
{
    bool any_open = regions_any_open(&thread->regions);
    if (any_open)
        meter_stop(thread, entry, has_groups);
    mark_and_restart(thread, name, entry, any_open, has_groups);
}

static NOINLINE void mark_after_miss(struct thread *thread, const char *name,
                                     enum marker_entry entry)
{
    mark_and_restart(thread, name, entry, true, false);
}

static NOINLINE void mark_after_trip(struct thread *thread, const char *name,
                                     enum marker_entry entry)
{
    mark_with_meter(thread, name, entry, false);
}

ALWAYS_INLINE void mark_generally(const char *name, enum marker_entry entry)
{
    struct thread *thread = admit(entry == SOURCE_BEGIN || entry == SOURCE_END);
    if (UNLIKELY(!thread))
        return;
    thread_enter(thread);
    if (UNLIKELY(thread_gate(thread) & GATE_PAUSED)) {
        mark_in_any_case(thread, name, entry);
        thread_leave(thread);
    } else if (meter_has_groups()) {
        mark_with_meter(thread, name, entry, true);
    } else {
        mark_after_trip(thread, name, entry);
    }
}

static NOINLINE void begin_generally(const char *name, bool is_function)
{
    mark_generally(name, is_function ? FUNCTION_BEGIN : SOURCE_BEGIN);
}

static NOINLINE void end_generally(const char *name, bool is_function)
{
    mark_generally(name, is_function ? FUNCTION_END : SOURCE_END);
}

ALWAYS_INLINE void mark(const char *name, enum marker_entry entry)
{
    struct thread *thread = this_thread;
    if (!admit_quickly(thread)) {
        (is_begin(entry) ? begin_generally : end_generally)(name, entry >= FUNCTION_BEGIN);
        return;
    }
    thread_enter(thread);
    /* The clock first: a switch between the two would otherwise pass for time on the CPU. */
    uint64_t ticks = cpu_ticks();
    if (UNLIKELY(!tripwire_is_quiet(&thread->software.tripwire))) {
        mark_after_trip(thread, name, entry);
        return;
    }
    regions_advance_clock(&thread->regions, ticks);
    if (LIKELY(try_mark(&thread->regions, name, entry, false)))
        thread_leave(thread);
    else
        mark_after_miss(thread, name, entry);
}

void marker_begin(const char *name)
{
    mark(name, SOURCE_BEGIN);
}

void marker_end(const char *name)
{
    mark(name, SOURCE_END);
}

void marker_function_begin(const char *name)
{
    mark(name, FUNCTION_BEGIN);
}

void marker_function_end(const char *name)
{
    mark(name, FUNCTION_END);
}

void pmcinject_begin(const char *name) __attribute__((alias("marker_begin")));
void pmcinject_end(const char *name) __attribute__((alias("marker_end")));
