/* Closing, replacing and probing descriptors: to the host, our numbers act like unused ones. */
#include "base/descriptors.h"
#include "base/macros.h"
#include "base/sys.h"
#include "hooks/life.h"
#include "hooks/next.h"
#include "output/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

DEFINE_NEXT(close)
DEFINE_NEXT(close_range)
DEFINE_NEXT(closefrom)
DEFINE_NEXT(dup2)
DEFINE_NEXT(dup3)
DEFINE_NEXT(fcntl)
DEFINE_NEXT(setsid)

enum { LISTING_SOUGHT_BELOW = 256 };

static bool is_ours(int fd)
{
    return descriptors_find(fd, fd) >= 0;
}

/* A host that is reading /proc/self/fd has seen ours there, and may not expect an error. */
static bool host_is_listing(void)
{
    struct stat list, file;
    if (sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/fd", &list, 0) < 0)
        return false;
    for (int fd = 0; fd < LISTING_SOUGHT_BELOW; fd++)
        if (sys_call(SYS_fstat, fd, &file) == 0 && file.st_dev == list.st_dev &&
            file.st_ino == list.st_ino)
            return true;
    return false;
}

/* Whether the host is to take `fd` for closed although it is ours. If so, errno says that. */
static bool is_hidden(int fd)
{
    if (!is_ours(fd) || host_is_listing())
        return false;
    errno = EBADF;
    return true;
}

/* A descendant that gives up the run's outlet may be detaching. It can still reach it later. */
static void before_closing(unsigned first, unsigned last)
{
    uint64_t outlet = life_run.facts.outlet_number;
    if (first <= outlet && outlet <= last && !life_run.owns_outlet)
        outlet_let_go();
}

EXPORT int close(int fd)
{
    before_closing(fd, fd);
    if (!is_ours(fd))
        return next_close()(fd);
    if (host_is_listing())
        return 0;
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

static bool prepare_to_replace(int from, int to)
{
    if (is_hidden(from))
        return false;
    if (from != to) {
        before_closing(to, to);
        descriptors_vacate(to);
    }
    return true;
}

EXPORT int dup2(int from, int to)
{
    return prepare_to_replace(from, to) ? next_dup2()(from, to) : -1;
}

EXPORT int dup3(int from, int to, int flags)
{
    return prepare_to_replace(from, to) ? next_dup3()(from, to, flags) : -1;
}

/* A shell that finds a number open saves it before a redirection, and puts it back afterwards. */
EXPORT int fcntl(int fd, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    return is_hidden(fd) ? -1 : next_fcntl()(fd, command, argument);
}

EXPORT __typeof__(fcntl) fcntl64 __attribute__((alias("fcntl")));

/* The mark of a daemon. */
EXPORT pid_t setsid(void)
{
    pid_t session = next_setsid()();
    if (session >= 0)
        outlet_let_go();
    return session;
}
