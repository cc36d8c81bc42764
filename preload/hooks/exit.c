#include "hooks/exit.h"

#include "base/macros.h"
#include "hooks/next.h"
#include "hooks/reporting.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_NEXT(_exit)
DEFINE_NEXT(quick_exit)

static _Atomic int quick_status;

static void report_at_exit(int status, void *unused)
{
    (void)unused;
    /* In glibc this only flushes, as exit is about to. Left until then, the host's last output
     * would come after the report, even in mid-line, and could still end it by SIGPIPE. */
    fcloseall();
    reporting_exit(status);
}

static void report_at_quick_exit(void)
{
    reporting_exit(quick_status);
}

/* Handlers run last to first, and libc registers the one that runs destructors after this. */
void exit_watch(void)
{
    on_exit(report_at_exit, NULL);
    at_quick_exit(report_at_quick_exit);
}

EXPORT void _exit(int status)
{
    reporting_exit(status);
    next__exit()(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

EXPORT void quick_exit(int status)
{
    quick_status = status;
    next_quick_exit()(status);
    __builtin_unreachable();
}
