#include "hooks/fork.h"

#include "base/descriptors.h"
#include "base/sys.h"
#include "hooks/exports.h"
#include "hooks/interval.h"
#include "hooks/life.h"
#include "hooks/markers.h"
#include "hooks/next.h"
#include "hooks/process.h"
#include "hooks/reporting.h"
#include "hooks/signals.h"
#include "output/outlet.h"
#include "threads/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_NEXT(_Fork)

/* The fork that this thread is making. */
static _Thread_local struct {
    uint64_t signal_mask;
    long parent; /* 0 once the child's restart has begun */
    bool is_measured;
    bool is_daemon; /* so the parent is about to exit, through a call that we cannot hook */
} forking;

/* Signals wait until the child is ready: one sent to it at once still gets its report. */
static void before_fork(void)
{
    forking.signal_mask = sys_block_signals();
    forking.parent = sys_call(SYS_getpid);
    forking.is_measured = reporting_is_on();
    if (forking.is_measured)
        threads_before_fork();
}

static void in_parent(void)
{
    if (forking.is_measured)
        threads_after_fork_in_parent();
    if (forking.is_daemon)
        reporting_exit(0);
    sys_restore_signals(forking.signal_mask);
}

static void replay(bool is_paused, const char *name)
{
    (is_paused ? pmcinject_pause : pmcinject_resume)();
    if (name)
        marker_begin(name);
}

/* Only what is safe in a signal handler. */
static void restart_child(void)
{
    if (!forking.parent)
        return;
    forking.parent = 0;
    forking.is_daemon = life_run.is_leader = life_run.owns_outlet = false;
    descriptors_restart_in_child();
    outlet_restart_in_child();
    if (forking.is_measured) {
        signals_restart_in_child();
        reporting_restart_in_child();
        threads_restart_in_child(replay);
    }
}

bool fork_settle(void)
{
    if (!forking.parent)
        return false;
    if (sys_call(SYS_getpid) != forking.parent)
        restart_child();
    return true;
}

static void resume_child(void)
{
    restart_child();
    sys_restore_signals(forking.signal_mask);
}

static void in_child(void)
{
    resume_child();
    if (forking.is_measured)
        interval_start();
}

void fork_watch(void)
{
    /* An allocator registers its handlers at first use. They must come before ours, so that they
     * have unlocked it by the time that the child starts its interval thread. */
    if (process.settings.interval_ns) {
        void *volatile first_use = malloc(1);
        free(first_use);
    }
    pthread_atfork(before_fork, in_parent, in_child);
}

/* It runs no handlers, and its child may not start a thread. */
EXPORT pid_t _Fork(void)
{
    before_fork();
    pid_t child = next__Fork()();
    if (child == 0)
        resume_child();
    else
        in_parent();
    return child;
}

EXPORT int daemon(int keep_folder, int keep_streams)
{
    forking.is_daemon = true;
    int result = NEXT(daemon)(keep_folder, keep_streams);
    if (forking.is_daemon && reporting_is_on())
        reporting_exit_failed();
    forking.is_daemon = false;
    return result;
}
