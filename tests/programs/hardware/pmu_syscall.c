/*
 * The simulated PMU's system calls. See pmu.h. An event's descriptor is a real memory file, which
 * gives it a page to map and an identity that survives being moved.
 */
#include "pmu_model.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char DEVICES[] = "/sys/bus/event_source/devices";

static long fail(int error)
{
    errno = error;
    return -1;
}

static long pass_on(long number, const long *argument)
{
    static __typeof__(syscall) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    return next(number, argument[0], argument[1], argument[2], argument[3], argument[4],
                argument[5]);
}

static ino_t inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && !status.st_nlink ? status.st_ino
                                                                                  : 0;
}

static struct event *event_of(int fd)
{
    ino_t inode = inode_of(fd);
    FOR_EACH_EVENT(event)
    {
        if (event->inode == inode)
            return event;
    }
    return NULL;
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static bool is_hardware(const struct perf_event_attr *attr)
{
    return is_generic(attr) || attr->type == PERF_TYPE_RAW ||
           (attr->type == ATOM_PMU_TYPE && option("SIM_HYBRID", 0));
}

static struct event describe(const struct perf_event_attr *attr)
{
    unsigned low = attr->config & 0xff, umask = attr->config >> 8 & 0xff;
    return (struct event){
        .descriptors = 1,
        .read_format = attr->read_format,
        .rate = is_generic(attr) ? low + 1 : low + umask,
        .core_type = (is_generic(attr) ? attr->config >> 32 : attr->type) == ATOM_PMU_TYPE,
        .is_topdown = !is_generic(attr) && low == 0 && umask >= 0x80,
        .is_enabled = !attr->disabled,
    };
}

static long event_open(const struct perf_event_attr *attr, struct event *leader)
{
    static uint64_t opened;
    struct event wanted = describe(attr), *event = events;
    if (leader &&
        (leader->core_type != wanted.core_type || group_size(leader) >= option("SIM_COUNTERS", 4)))
        return fail(EINVAL);
    if (attr->pinned) /* it would take counters from the host, and must never be asked for */
        abort();
    while (event->descriptors)
        event++;
    int fd = memfd_create("simulated event", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, getpagesize()) != 0)
        return -1;
    if (!opened)
        catch_rdpmc();
    wanted.page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    wanted.inode = inode_of(fd);
    wanted.leader = leader ?: event;
    wanted.position = leader ? group_size(leader) : 0;
    wanted.order = ++opened;
    schedule_out();
    *event = wanted;
    schedule_in();
    return fd;
}

static long event_read(struct event *event, void *buffer, size_t size)
{
    uint64_t words[3 + MAX_EVENTS];
    size_t length = 0;
    bool is_group = event->read_format & PERF_FORMAT_GROUP;
    group_update(event->leader);
    words[length++] = is_group ? group_size(event->leader) : event->count;
    if (event->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[length++] = event->enabled_ns;
    if (event->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[length++] = event->running_ns;
    if (is_group) {
        FOR_EACH_MEMBER(member, event->leader) words[length + member->position] = member->count;
        length += words[0];
    }
    if (length * sizeof *words > size)
        return fail(ENOSPC);
    memcpy(buffer, words, length * sizeof *words);
    return length * sizeof *words;
}

static long event_control(struct event *event, unsigned request)
{
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
        return fail(ENOTTY);
    schedule_out();
    event->is_enabled = request == PERF_EVENT_IOC_ENABLE;
    schedule_in();
    return 0;
}

static void event_close(struct event *event)
{
    schedule_out();
    if (--event->descriptors == 0) {
        munmap(event->page, getpagesize());
        FOR_EACH_MEMBER(member, event) member->leader = member;
    }
    schedule_in();
}

static long on_descriptor(long number, const long *argument)
{
    struct event *event = event_of(argument[number == SYS_mmap ? 4 : 0]);
    if (!event)
        return pass_on(number, argument);
    if (number == SYS_read)
        return event_read(event, (void *)argument[1], argument[2]);
    if (number == SYS_ioctl)
        return event_control(event, argument[1]);
    if (number == SYS_mmap)
        publish(event);
    if (number == SYS_close)
        event_close(event);
    long result = pass_on(number, argument);
    if (number == SYS_fcntl && argument[1] == F_DUPFD_CLOEXEC && result >= 0)
        event->descriptors++;
    return result;
}

static long open_file(long *argument)
{
    char moved[PATH_MAX];
    const char *path = (const char *)argument[1], *folder = getenv("SIM_SYSFS");
    if (folder && strncmp(path, DEVICES, strlen(DEVICES)) == 0) {
        snprintf(moved, sizeof moved, "%s%s", folder, path + strlen(DEVICES));
        argument[1] = (long)moved;
    }
    return pass_on(SYS_openat, argument);
}

/* A real rdpmc works with all signals blocked, so ours has to. */
static long mask_signals(long *argument)
{
    uint64_t mask = argument[1] ? *(uint64_t *)argument[1] & ~(1ULL << (SIGSEGV - 1)) : 0;
    if (argument[1])
        argument[1] = (long)&mask;
    return pass_on(SYS_rt_sigprocmask, argument);
}

long syscall(long number, ...)
{
    long argument[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        argument[i] = va_arg(list, long);
    va_end(list);

    switch (number) {
    case SYS_perf_event_open:
        if (!is_hardware((void *)argument[0]))
            return pass_on(number, argument);
        return event_open((void *)argument[0], event_of(argument[3]));
    case SYS_read:
    case SYS_ioctl:
    case SYS_mmap:
    case SYS_fcntl:
    case SYS_close:
        return on_descriptor(number, argument);
    case SYS_openat:
        return open_file(argument);
    case SYS_rt_sigprocmask:
        return mask_signals(argument);
    default:
        return pass_on(number, argument);
    }
}
