/*
 * A library that makes the system calls of libpmcinject fail, all of which go through syscall().
 * FAIL_AT=n fails the n-th, and says so in the file "failed"; with FAIL_ON, every later one of the
 * same kind too. FAIL_WITH is the errno; 0 stands for a crash.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool cannot_fail(long number)
{
    return number == SYS_getpid || number == SYS_gettid || number == SYS_getppid ||
           number == SYS_rt_sigprocmask || number == SYS_futex;
}

static bool should_fail(long number)
{
    static atomic_long calls, failed_kind = -1;
    if (cannot_fail(number))
        return false;
    if (++calls != atol(getenv("FAIL_AT") ?: "0"))
        return number == failed_kind && getenv("FAIL_ON");
    failed_kind = number;
    int note = open("failed", O_WRONLY | O_CREAT | O_TRUNC, 0666);
    dprintf(note, "%ld\n", number);
    close(note);
    return true;
}

long syscall(long number, ...)
{
    if (should_fail(number)) {
        errno = atoi(getenv("FAIL_WITH") ?: "0");
        if (!errno)
            raise(SIGSEGV);
        return -1;
    }
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    static __typeof__(syscall) *next;
    next = next ?: (__typeof__(syscall) *)dlsym(RTLD_NEXT, "syscall");
    return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
