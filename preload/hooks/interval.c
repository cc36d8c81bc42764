#include "hooks/interval.h"

#include "base/sys.h"
#include "base/warnings.h"
#include "hooks/next.h"
#include "hooks/process.h"
#include "hooks/reporting.h"
#include "threads/threads.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

static void *report_for_ever(void *unused)
{
    threads_leave_out_self();
    sys_call(SYS_prctl, PR_SET_NAME, "pmcinject");
    uint64_t interval = process.settings.interval_ns, due = 0;
    for (;;) {
        uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
        /* After a slow report or a stop, rest for a whole interval rather than catch up. */
        due = due && due + interval > now ? due + interval : now + interval;
        for (; now < due; now = sys_clock_ns(CLOCK_MONOTONIC))
            sys_sleep_ns(due - now);
        reporting_running();
    }
    return unused;
}

/* With all signals blocked, so that it takes none of the host's. Returns 0, or an errno. */
static int create_thread(void)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = NEXT(pthread_create)(&thread, NULL, report_for_ever, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

void interval_start(void)
{
    if (!process.settings.interval_ns)
        return;
    int host_errno = errno;
    bool began = threads_own_work_begin();
    /* glibc exits when this count, which it exports for debuggers, falls to zero. Left out of it,
     * our thread cannot keep alive a process whose main thread has called pthread_exit. */
    static atomic_uint *live_threads;
    live_threads = live_threads ?: dlsym(RTLD_DEFAULT, "__nptl_nthreads");
    int error = live_threads ? create_thread() : ENOSYS;
    if (error)
        warning_add("PMC_INTERVAL is off, because its thread could not start: %s",
                    sys_error_text(error));
    else
        --*live_threads;
    threads_own_work_end(began);
    errno = host_errno;
}
