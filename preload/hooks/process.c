#include "hooks/process.h"

#include "base/macros.h"
#include "base/sys.h"
#include "hooks/default_events.h"
#include "hooks/functions.h"
#include "hooks/life.h"
#include "threads/threads.h"

#include <errno.h>
#include <stdatomic.h>

struct process process;

enum { NOT_STARTED, STARTING, MEASURED, NOT_MEASURED };
static atomic_int state;

static bool start(void)
{
    uint64_t first_cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    settings_load(&process.settings, &process.arena, default_events_find());
    if (!life_is_measured())
        return false;
    plan_build(&process.plan, &process.arena, &process.settings);
    /* Before counting starts, as it takes milliseconds, and before any thread of ours does. */
    threads_leave_out_self();
    function_hooks_start();
    process.setup_cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - first_cpu_ns;
    threads_start(&process.plan, &process.settings);
    bool began = threads_own_work_begin(); /* hooked functions are not to count our calls */
    plan_close_probes(&process.plan);
    life_start();
    threads_own_work_end(began);
    return true;
}

bool process_start(void)
{
    /* Nobody waits for a start-up in progress: it may be what has called us, through malloc. */
    if (UNLIKELY(state == NOT_STARTED) &&
        atomic_compare_exchange_strong(&state, &(int){NOT_STARTED}, STARTING)) {
        int host_errno = errno;
        state = start() ? MEASURED : NOT_MEASURED;
        errno = host_errno;
    }
    return state == MEASURED;
}

__attribute__((constructor)) static void start_at_load(void)
{
    process_start();
}
