/*
 * The one way into the kernel. Unlike libc's wrappers it leaves errno alone, is no cancellation
 * point, and bypasses our own hooks and the host's.
 *
 * After start-up, code in the library may call only this layer and libc's string and memory
 * functions: it runs inside allocators, signal handlers, forked children and tiny stacks. That
 * rules out malloc, stdio, the locale, qsort and large local arrays.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

/* sys_call(SYS_name, arguments...) returns the result, or -errno. */
#define sys_call(...) SYS_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYS_CALL_PADDED(number, a, b, c, d, e, f, ...) \
    sys_call6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long sys_call6(long number, long a, long b, long c, long d, long e, long f);

/* The English text of a result of sys_call, or of a positive errno. */
const char *sys_error_text(long error);

/* Zeroed private memory, or NULL. */
void *sys_map(size_t size);
void sys_unmap(void *memory, size_t size);

/* Reads a small file as a string without its last newline. Returns the length, or -errno. */
long sys_read_file(const char *path, char *buffer, size_t size);

/* The clock's time, or 0 if there is no such clock. */
uint64_t sys_clock_ns(clockid_t clock);

void sys_sleep_ns(uint64_t ns);

/* Blocks all signals but those of faults, which kill when blocked. Returns the mask to restore. */
uint64_t sys_block_signals(void);
void sys_restore_signals(uint64_t mask);
