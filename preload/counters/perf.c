#include "counters/perf.h"

#include "base/sys.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static int open_members(struct descriptor *descriptors, size_t count, perf_describe *describe,
                        const void *context)
{
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attr = describe(context, i);
        /* A member that joins a running leader counts nothing until the next context switch. */
        attr.disabled = i == 0 && count > 1;
        int leader = i == 0 ? -1 : descriptors[0].fd;
        long fd = sys_call(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
        if (fd < 0)
            return (int)fd;
        if (!descriptor_adopt(&descriptors[i], (int)fd))
            return -EMFILE;
    }
    return count > 1 ? (int)sys_call(SYS_ioctl, descriptors[0].fd, PERF_EVENT_IOC_ENABLE, 0) : 0;
}

int perf_open_group(struct descriptor *descriptors, size_t count, perf_describe *describe,
                    const void *context)
{
    int error = open_members(descriptors, count, describe, context);
    if (error)
        perf_close_all(descriptors, count);
    return error;
}

void perf_close_all(struct descriptor *descriptors, size_t count)
{
    /* Members first: closing a leader makes the kernel reschedule each member on its own. */
    while (count--)
        descriptor_close(&descriptors[count]);
}

bool perf_read(struct descriptor *descriptor, uint64_t *buffer, size_t words)
{
    long size = (long)(words * sizeof *buffer);
    /* A second try, since another thread may have moved the descriptor out of the host's way. */
    for (int tries = 0; tries < 2; tries++) {
        int fd = descriptor_checked(descriptor);
        if (fd >= 0 && sys_call(SYS_read, fd, buffer, size) == size)
            return true;
    }
    return false;
}

bool perf_control(struct descriptor *descriptor, unsigned long request, const void *argument)
{
    int fd = descriptor_checked(descriptor);
    return fd >= 0 && sys_call(SYS_ioctl, fd, request, argument) >= 0;
}

static size_t mapping_size(size_t data_pages)
{
    return (1 + data_pages) * getauxval(AT_PAGESZ);
}

perf_page *perf_map(struct descriptor *descriptor, size_t data_pages)
{
    int fd = descriptor_checked(descriptor);
    long address = sys_call(SYS_mmap, NULL, mapping_size(data_pages), PROT_READ, MAP_SHARED, fd, 0);
    if (address < 0)
        return NULL;
    perf_page *page = (perf_page *)address;
    (void)page->lock; /* older kernels map it only at the first touch */
    return page;
}

void perf_unmap(perf_page *page, size_t data_pages)
{
    sys_unmap((void *)page, mapping_size(data_pages));
}

void perf_map_blank(perf_page *page)
{
    sys_call(SYS_mmap, page, mapping_size(0), PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}
