/*
 * Stands in for the kernel while events are resolved and probed; nothing is ever counted.
 *
 *   FAKE_ROOT      a folder that holds this machine's sys/ and proc/
 *   FAKE_COUNTERS  how many hardware events open in one group; unset: there is no PMU
 *   FAKE_HELD      how many of those counters someone else holds, which opening does not show
 *   FAKE_LACKS     the number of a generic hardware event that the PMU does not have
 *   FAKE_ERROR     the errno of every perf_event_open
 *   FAKE_USER      if set, counting in the kernel is refused
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ATOM_TYPE = 10, SLOTS = 0x400, DEBUG_REGISTERS = 4 };

/* An event is a memory file with this in it. A read() sees the first three. */
struct group {
    uint64_t count, enabled, running;
    long size;
    uint64_t leader_config;
};

static long option(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Returns an errno, or 0. The thread is on the first type of core. */
static int join(struct group *group, const struct perf_event_attr *attr)
{
    bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    bool is_atom = (is_generic ? attr->config >> 32 : attr->type) == ATOM_TYPE;
    bool is_share = attr->type == PERF_TYPE_RAW && (attr->config & 0x80ff) == 0x8000;
    if (!attr->exclude_kernel && getenv("FAKE_USER"))
        return EACCES;
    if (attr->type == PERF_TYPE_BREAKPOINT)
        return ++group->size > DEBUG_REGISTERS ? ENOSPC : 0;
    if (!is_generic && !is_atom && attr->type != PERF_TYPE_RAW)
        return 0;
    if (!option("FAKE_COUNTERS") ||
        (is_generic && attr->config && (long)attr->config == option("FAKE_LACKS")))
        return ENOENT;
    if (is_share)
        return group->leader_config == SLOTS ? 0 : EINVAL;
    group->running = !is_atom && group->size + 1 + option("FAKE_HELD") <= option("FAKE_COUNTERS");
    return ++group->size > option("FAKE_COUNTERS") || attr->pinned ? EINVAL : 0;
}

static long open_event(const struct perf_event_attr *attr, int leader)
{
    struct group group = {.enabled = 1, .running = 1, .leader_config = attr->config};
    if (leader >= 0 && pread(leader, &group, sizeof group, 0) < 0)
        return -1;
    int error = (int)option("FAKE_ERROR") ?: join(&group, attr);
    if (error) {
        errno = error;
        return -1;
    }
    int fd = memfd_create("fake event", MFD_CLOEXEC);
    return pwrite(leader >= 0 ? leader : fd, &group, sizeof group, 0) < 0 ? -1 : fd;
}

long syscall(long number, ...)
{
    static long (*next)(long, ...);
    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    long a[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_perf_event_open)
        return open_event((void *)a[0], (int)a[3]);
    char moved[PATH_MAX];
    const char *root = getenv("FAKE_ROOT");
    const char *path = number == SYS_openat || number == SYS_faccessat ? (char *)a[1] : "";
    if (root && (strncmp(path, "/sys/", 5) == 0 || strncmp(path, "/proc/", 6) == 0)) {
        snprintf(moved, sizeof moved, "%s%s", root, path);
        a[1] = (long)moved;
    }
    return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
