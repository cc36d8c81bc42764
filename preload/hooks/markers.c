/*
 * Begin and end. Each has a fast path for software events and one for counters read in user space,
 * and falls from there to more general ones without undoing anything.
 */
#include "hooks/markers.h"

#include "functions/thunk.h"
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

static void restart_directly(struct thread *thread, bool from_scratch, int tries);

static NOINLINE void restart_after_switch(struct thread *thread, bool from_scratch, int tries)
{
    meter_catch_up(thread, from_scratch);
    if (thread_gate(thread) & GATE_DIRECT && tries < METER_TRIES) {
        restart_directly(thread, from_scratch, tries + 1);
    } else {
        meter_start_groups(thread, from_scratch);
        thread_leave(thread);
    }
}

/* Every marker with direct groups leaves by a jump to here, so by the very same instructions. */
static NOINLINE void restart_directly(struct thread *thread, bool from_scratch, int tries)
{
    if (LIKELY(meter_try_start_groups(thread, true)))
        thread_leave(thread);
    else
        restart_after_switch(thread, from_scratch, tries);
}

ALWAYS_INLINE void restart(struct thread *thread, bool from_scratch, bool has_groups)
{
    if (has_groups && thread_gate(thread) & GATE_DIRECT) {
        if (from_scratch && !tripwire_is_quiet(&thread->software.tripwire))
            meter_skip_to_now(thread);
        restart_directly(thread, from_scratch, 1);
    } else {
        meter_start(thread, from_scratch, has_groups);
        thread_leave(thread);
    }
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
        restart(thread, !was_stopped || thread->arena.next != unused_memory, has_groups);
    else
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

static NOINLINE void mark_groups_after_miss(struct thread *thread, const char *name,
                                            enum marker_entry entry)
{
    mark_and_restart(thread, name, entry, regions_any_open(&thread->regions), true);
}

static NOINLINE void mark_groups_after_trip(struct thread *thread, const char *name,
                                            enum marker_entry entry, struct meter_reading reading)
{
    meter_charge_slowly(thread, reading, entry);
    mark_groups_after_miss(thread, name, entry);
}

/* The fast paths of a thread that reads all its groups in user space. */
static NOINLINE void begin_inside_directly(const char *name, struct thread *thread,
                                           enum marker_entry entry)
{
    struct meter_reading reading = meter_read(thread, METER_DIRECT_GROUPS);
    if (!meter_is_quiet(thread, reading)) {
        mark_groups_after_trip(thread, name, entry, reading);
        return;
    }
    regions_advance_clock(&thread->regions, reading.ticks);
    regions_advance_grouped(&thread->regions, meter_movement(thread, entry));
    if (LIKELY(name && regions_try_begin_fresh(&thread->regions, name)))
        restart_directly(thread, false, 1);
    else
        mark_groups_after_miss(thread, name, entry);
}

static NOINLINE void begin_outermost_directly(const char *name, struct thread *thread,
                                              enum marker_entry entry)
{
    if (LIKELY(tripwire_is_quiet(&thread->software.tripwire) && name &&
               regions_try_begin_fresh(&thread->regions, name)))
        restart_directly(thread, true, 1);
    else
        mark_groups_after_miss(thread, name, entry);
}

static NOINLINE void finish_with_new_memory(struct thread *thread, struct region *region,
                                            enum marker_entry entry, size_t channel)
{
    regions_charge_grouped(&thread->regions, region, meter_movement(thread, entry), channel, true,
                           &thread->arena);
    if (regions_any_open(&thread->regions))
        restart(thread, true, true);
    else
        thread_leave(thread);
}

static NOINLINE void end_with_markers_inside(const char *name, struct thread *thread,
                                             enum marker_entry entry)
{
    regions_advance_grouped(&thread->regions, meter_movement(thread, entry));
    mark_groups_after_miss(thread, name, entry);
}

static NOINLINE void end_directly(const char *name, struct thread *thread, enum marker_entry entry)
{
    struct regions *regions = &thread->regions;
    struct meter_reading reading = meter_read(thread, METER_DIRECT_GROUPS);
    if (!meter_is_quiet(thread, reading)) {
        mark_groups_after_trip(thread, name, entry, reading);
        return;
    }
    regions_advance_clock(regions, reading.ticks);
    struct region *region = LIKELY(name) ? regions_try_end_fresh(regions, name) : NULL;
    if (!region) {
        end_with_markers_inside(name, thread, entry);
        return;
    }
    size_t stopped_at = regions_charge_grouped(regions, region, meter_movement(thread, entry),
                                               channels.first_grouped, true, NULL);
    if (UNLIKELY(stopped_at))
        finish_with_new_memory(thread, region, entry, stopped_at);
    else if (regions_any_open(regions))
        restart_directly(thread, false, 1);
    else
        thread_leave(thread);
}

ALWAYS_INLINE void mark_directly(const char *name, struct thread *thread, enum marker_entry entry)
{
    thread_enter(thread);
    if (!is_begin(entry))
        end_directly(name, thread, entry);
    else if (regions_any_open(&thread->regions))
        begin_inside_directly(name, thread, entry);
    else
        begin_outermost_directly(name, thread, entry);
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

/* A hooked function's vector registers are not saved until its marker leaves the fast path. */
#define LEAVE_FAST_PATH(entry, function, ...) \
    ((entry) >= FUNCTION_BEGIN ? THUNK_CALL(function, __VA_ARGS__) : (function)(__VA_ARGS__))

ALWAYS_INLINE void mark(const char *name, enum marker_entry entry)
{
    struct thread *thread = this_thread;
    if (!admit_quickly(thread)) {
        if (admit_directly(thread))
            LEAVE_FAST_PATH(entry, mark_directly, name, thread, entry);
        else
            LEAVE_FAST_PATH(entry, is_begin(entry) ? begin_generally : end_generally, name,
                            entry >= FUNCTION_BEGIN);
        return;
    }
    /* Without copies, the compiler would save registers for these on the paths above as well. */
    name = cpu_copy(name);
    thread = cpu_copy(thread);
    thread_enter(thread);
    /* The clock first: a switch between the two would otherwise pass for time on the CPU. */
    uint64_t ticks = cpu_ticks();
    if (UNLIKELY(!tripwire_is_quiet(&thread->software.tripwire))) {
        LEAVE_FAST_PATH(entry, mark_after_trip, thread, name, entry);
        return;
    }
    regions_advance_clock(&thread->regions, ticks);
    if (LIKELY(try_mark(&thread->regions, name, entry, false)))
        thread_leave(thread);
    else
        LEAVE_FAST_PATH(entry, mark_after_miss, thread, name, entry);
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
