/*
 * A child sees zeros for all threads' memory but the forking thread's. That one it needs: for the
 * names of its open regions, and because a signal handler that forks may return into a marker.
 */
#include "threads/registry.h"
#include "threads/threads.h"

static bool is_counted(const struct thread *thread)
{
    return thread_gate(thread) & GATE_COUNTED;
}

void threads_before_fork(void)
{
    if (!is_counted(this_thread))
        return;
    bool began = threads_own_work_begin();
    arena_share_with_child(&this_thread->arena);
    threads_own_work_end(began);
    this_thread->gate |= GATE_FORKING;
}

void threads_after_fork_in_parent(void)
{
    if (!is_counted(this_thread))
        return;
    this_thread->gate &= ~GATE_FORKING;
    bool began = threads_own_work_begin();
    arena_unshare(&this_thread->arena);
    threads_own_work_end(began);
}

/* The kernel does not pass perf's mappings on, and that marker would still look at them. */
static void stand_in_for_mappings(const struct thread *thread)
{
    if (thread->software.tripwire.is_mapped)
        perf_map_blank(thread->software.tripwire.page);
    for (const struct user_counter *counter = thread->groups.user;
         counter != thread->groups.user_end; counter++)
        perf_map_blank(counter->page);
}

void threads_restart_in_child(void (*replay)(bool is_paused, const char *name))
{
    const struct thread *inherited = this_thread;
    if (inherited->has_regions)
        stand_in_for_mappings(inherited);
    registry_restart();
    if (!inherited->has_regions)
        return;
    /* A marker in mid-change may not have filled the top frame in yet. */
    const struct regions *regions = &inherited->regions;
    for (const struct frame *frame = regions->frames + 1;
         frame <= regions->top && frame <= regions->last_frame && frame->name; frame++)
        replay(frame->kind == FRAME_PAUSED, name_text(frame->name));
    if (regions_any_open(regions) || thread_gate(inherited) & GATE_PAUSED)
        replay(thread_gate(inherited) & GATE_PAUSED, NULL);
}
