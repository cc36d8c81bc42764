#include "threads/thread.h"

#include "threads/meter.h"

struct thread thread_not_yet_counted, thread_not_counted = {.gate = GATE_OWN_WORK};
_Thread_local struct thread *this_thread = &thread_not_yet_counted;

struct thread *thread_new(struct thread *retired)
{
    struct arena arena = retired ? retired->arena : (struct arena){.wipe_on_fork = true};
    arena_reuse(&arena);
    size_t alignment = _Alignof(struct thread);
    char *memory =
        arena_alloc(&arena, sizeof(struct thread) +
                                channels.descriptor_count * sizeof(struct descriptor) + alignment);
    if (!memory)
        return NULL;
    struct thread *thread = (struct thread *)(memory + -(uintptr_t)memory % alignment);
    thread->arena = arena;
    return thread;
}

static void unmap_counters(struct thread *thread)
{
    tripwire_release(&thread->software.tripwire);
    groups_release(&thread->groups);
    thread->groups.states = NULL;
}

static bool allocate_working_space(struct thread *thread)
{
    struct arena *arena = &thread->arena;
    thread->changes = ARENA_NEW(arena, int64_t, channels.count);
    for (int entry = 0; entry < MARKER_ENTRIES; entry++)
        thread->own_cost[entry] = ARENA_NEW(arena, int64_t, channels.count);
    thread->live.count = (int)(channels.plan->event_count + channels.plan->derived_count);
    thread->live.events = ARENA_NEW(arena, struct live_count, thread->live.count);
    thread->live.own = ARENA_NEW(arena, uint64_t, channels.count);
    thread->metric_inputs = ARENA_NEW(arena, double, channels.plan->event_count);
    return totals_init(&thread->totals, arena) && totals_init(&thread->excluded, arena);
}

bool thread_warm_up(struct thread *thread)
{
    struct arena *arena = &thread->arena;
    if (arena->exhausted || !allocate_working_space(thread) ||
        !regions_init(&thread->regions, arena) ||
        !software_init(&thread->software, arena, &thread->counters) ||
        !groups_init(&thread->groups, arena, &thread->counters)) {
        unmap_counters(thread);
        return false;
    }
    regions_skip_clock(&thread->regions, ticks_now());
    thread->gate |= GATE_WARM | (meter_has_groups() || !ticks_come_from_cpu ? GATE_SLOW : 0);
    thread->gate |= thread->groups.is_direct && ticks_come_from_cpu ? GATE_DIRECT : 0;
    return true;
}

void thread_retire(struct thread *thread)
{
    unmap_counters(thread);
    arena_reuse(&thread->arena);
}

static void exclude_from_totals(struct thread *thread, int sign)
{
    totals_read(&thread->totals, &thread->counters, NULL);
    totals_add(&thread->excluded, &thread->totals, sign);
    thread->live.span = 0;
}

static bool is_measuring(const struct thread *thread)
{
    return (thread_gate(thread) & (GATE_WARM | GATE_STOPPED)) == GATE_WARM &&
           regions_any_open(&thread->regions);
}

void thread_stop(struct thread *thread, enum gate reason)
{
    thread_enter(thread);
    if (is_measuring(thread))
        meter_stop(thread, OTHER_ENTRY, meter_has_groups());
    if (reason == GATE_PAUSED)
        exclude_from_totals(thread, -1);
    thread->gate |= reason;
    thread_leave(thread);
}

void thread_restart(struct thread *thread, enum gate reason)
{
    thread_enter(thread);
    thread->gate &= ~reason;
    if (reason == GATE_PAUSED)
        exclude_from_totals(thread, 1);
    if (is_measuring(thread))
        meter_start(thread, true, meter_has_groups());
    thread_leave(thread);
}
