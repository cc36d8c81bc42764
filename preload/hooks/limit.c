/* Asking for the limit on open files: the host sees its own, not what we have raised it to. */
#include "base/allowance.h"
#include "base/macros.h"
#include "hooks/next.h"

#include <unistd.h>

DEFINE_NEXT(getrlimit)
DEFINE_NEXT(prlimit)
DEFINE_NEXT(getdtablesize)
DEFINE_NEXT(sysconf)

EXPORT int getrlimit(__rlimit_resource_t resource, struct rlimit *limit)
{
    int result = next_getrlimit()(resource, limit);
    if (result == 0 && resource == RLIMIT_NOFILE)
        limit->rlim_cur = allowance_of_host(limit->rlim_cur);
    return result;
}

EXPORT int prlimit(pid_t pid, enum __rlimit_resource resource, const struct rlimit *wanted,
                   struct rlimit *previous)
{
    int result = next_prlimit()(pid, resource, wanted, previous);
    if (result == 0 && resource == RLIMIT_NOFILE && previous && (!pid || pid == getpid()))
        previous->rlim_cur = allowance_of_host(previous->rlim_cur);
    return result;
}

EXPORT int getrlimit64(__rlimit_resource_t resource, struct rlimit64 *limit)
{
    return getrlimit(resource, (struct rlimit *)limit);
}

EXPORT int prlimit64(pid_t pid, enum __rlimit_resource resource, const struct rlimit64 *wanted,
                     struct rlimit64 *previous)
{
    return prlimit(pid, resource, (const struct rlimit *)wanted, (struct rlimit *)previous);
}

EXPORT int getdtablesize(void)
{
    return (int)allowance_of_host(next_getdtablesize()());
}

EXPORT long sysconf(int name)
{
    long value = next_sysconf()(name);
    return name == _SC_OPEN_MAX ? (long)allowance_of_host(value) : value;
}
