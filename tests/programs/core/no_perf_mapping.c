/* Preloaded: refuses shared mappings, as the kernel does once a user's locked memory is spent. */
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
    static long (*next)(long, ...);
    if (number == SYS_mmap && d & MAP_SHARED) {
        errno = EPERM;
        return -1;
    }
    next = next ?: (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, a, b, c, d, e, f);
}
