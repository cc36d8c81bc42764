#include "base/sys.h"

#include "base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Present when the host is built with ThreadSanitizer. */
__attribute__((weak)) void __tsan_init(void);

long sys_call6(long number, long a, long b, long c, long d, long e, long f)
{
    int host_errno = errno;
    long result = syscall(number, a, b, c, d, e, f);
    if (result == -1) {
        result = -errno;
        errno = host_errno;
    }
    return result;
}

const char *sys_error_text(long error)
{
    return strerrordesc_np((int)labs(error)) ?: "unknown error";
}

void *sys_map(size_t size)
{
    long address =
        sys_call(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return address < 0 ? NULL : (void *)address;
}

void sys_unmap(void *memory, size_t size)
{
#ifdef __SANITIZE_THREAD__ /* which must learn that the memory's history ends here */
    munmap(memory, size);
#else
    sys_call(SYS_munmap, memory, size);
#endif
}

long sys_read_file(const char *path, char *buffer, size_t size)
{
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fd;
    long length = sys_call(SYS_read, fd, buffer, size - 1);
    sys_call(SYS_close, fd);
    if (length > 0 && buffer[length - 1] == '\n')
        length--;
    buffer[MAX(length, 0)] = '\0';
    return length;
}

uint64_t sys_clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    int host_errno = errno;
    if (UNLIKELY(__tsan_init)) /* it watches libc's, and cannot see the locks around our memory */
        sys_call(SYS_clock_gettime, clock, &time);
    else
        clock_gettime(clock, &time); /* libc's, to reach the vDSO */
    errno = host_errno;
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

void sys_sleep_ns(uint64_t ns)
{
    struct timespec time = {.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND};
    sys_call(SYS_nanosleep, &time, NULL);
}

uint64_t sys_block_signals(void)
{
#define BIT(signal) (1ULL << ((signal)-1))
    uint64_t blocked = ~(BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS));
    uint64_t previous = 0;
    sys_call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous, sizeof blocked);
    return previous;
}

void sys_restore_signals(uint64_t mask)
{
    sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
