/* Closing and replacing descriptors: to the host, our numbers act like unused ones. */
#include "base/descriptors.h"
#include "base/macros.h"
#include "base/sys.h"
#include "hooks/life.h"
#include "hooks/next.h"
#include "output/standard_error.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

DEFINE_NEXT(close)
DEFINE_NEXT(close_range)
DEFINE_NEXT(closefrom)
DEFINE_NEXT(dup2)
DEFINE_NEXT(dup3)
DEFINE_NEXT(setsid)

/* A descendant that gives up its standard error may be detaching. It can still reach the run's. */
static void before_closing(unsigned first, unsigned last)
{
    if (first <= STDERR_FILENO && STDERR_FILENO <= last && !life_run.owns_error)
        standard_error_let_go();
}

EXPORT int close(int fd)
{
    before_closing(fd, fd);
    if (descriptors_find(fd, fd) < 0)
        return next_close()(fd);
    errno = EBADF;
    return -1;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    if (first > last || flags & ~CLOSE_RANGE_UNSHARE)
        return next_close_range()(first, last, flags);
    before_closing(first, last);
    for (int ours; (ours = descriptors_find(first, last)) >= 0; first = ours + 1)
        if (first < (unsigned)ours && next_close_range()(first, ours - 1, flags) < 0)
            return -1;
    return first <= last ? next_close_range()(first, last, flags) : 0;
}

/* Unlike close_range, it must work on any kernel. */
EXPORT void closefrom(int first)
{
    int host_errno = errno;
    first = MAX(first, 0);
    before_closing(first, INT_MAX);
    for (int ours; (ours = descriptors_find(first, INT_MAX)) >= 0; first = ours + 1)
        if (first < ours && next_close_range()(first, ours - 1, 0) < 0)
            for (; first < ours; first++)
                sys_call(SYS_close, first);
    errno = host_errno;
    next_closefrom()(first);
}

static void before_replacing(int from, int to)
{
    if (from == to)
        return;
    before_closing(to, to);
    descriptors_vacate(to);
}

EXPORT int dup2(int from, int to)
{
    before_replacing(from, to);
    return next_dup2()(from, to);
}

EXPORT int dup3(int from, int to, int flags)
{
    before_replacing(from, to);
    return next_dup3()(from, to, flags);
}

/* The mark of a daemon. */
EXPORT pid_t setsid(void)
{
    pid_t session = next_setsid()();
    if (session >= 0)
        standard_error_let_go();
    return session;
}
