#include "hooks/admit.h"

#include "base/warnings.h"
#include "hooks/calibration.h"
#include "hooks/fork.h"
#include "hooks/process.h"
#include "threads/registry.h"
#include "threads/threads.h"

/* The linker's bounds of this library's code and constants. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* A path's first run would otherwise fault inside someone's region. */
__attribute__((no_sanitize("address"))) static void touch_own_code(void)
{
    for (const volatile char *page = __ehdr_start; page < __etext; page += SMALLEST_PAGE)
        (void)*page;
}

/* Returns whether this is the first thread of the process to run a marker. */
static bool start_markers(struct registry *registry)
{
    lock_acquire(&registry->lock);
    bool is_first = !registry->markers_are_started;
    if (is_first) {
        touch_own_code();
        ticks_start();
    }
    registry->markers_are_started = true;
    lock_release(&registry->lock);
    return is_first;
}

static void warm_up(struct thread *thread)
{
    uint64_t signals = sys_block_signals();
    /* Not between enter and leave: a report that holds the lock would wait for us to leave. */
    thread->gate |= GATE_OWN_WORK;
    bool is_first = start_markers(registry_of_process());
    thread_enter(thread);
    thread->gate &= ~GATE_OWN_WORK;
    bool is_warm = thread_warm_up(thread);
    thread_leave(thread);
    if (is_warm)
        calibration_run(thread, is_first);
    else
        warning_add("out of memory: markers were ignored");
    thread->has_regions = is_warm;
    sys_restore_signals(signals);
}

static void wait_for_report(void)
{
    /* With signals blocked throughout, no handler finds its markers ignored. */
    uint64_t signals = sys_block_signals();
    threads_own_work_end(threads_own_work_begin());
    sys_restore_signals(signals);
}

struct thread *admit_slowly(bool warn_if_interrupted)
{
    if (thread_gate(this_thread) & GATE_FORKING && !fork_settle())
        return NULL;
    if (this_thread == &thread_not_yet_counted && process_start() &&
        this_thread == &thread_not_yet_counted)
        registry_attach_unseen();
    struct thread *thread = this_thread;
    if (!(thread_gate(thread) & GATE_COUNTED))
        return NULL;
    if (thread_is_busy(thread) || thread_gate(thread) & GATE_OWN_WORK) {
        if (warn_if_interrupted)
            thread->was_interrupted = true;
        return NULL;
    }
    if (!(thread_gate(thread) & GATE_WARM))
        warm_up(thread);
    if (thread_gate(thread) & GATE_HELD)
        wait_for_report();
    return thread_gate(thread) & GATE_WARM ? thread : NULL;
}
