/* What every tool that asks the kernel must do at least: one group of the three software events. */
#pragma once

#include "../programs/core/support.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { GROUP_SIZE = 3 };

static inline void group_open(int fds[GROUP_SIZE])
{
    static const int configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
                                  PERF_COUNT_SW_CONTEXT_SWITCHES};
    static int user_only = -1;
    if (user_only < 0)
        user_only = getuid() != 0;
    for (int i = 0; i < GROUP_SIZE; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .disabled = i == 0,
                                       .read_format = PERF_FORMAT_GROUP,
                                       .exclude_kernel = user_only};
        fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? fds[0] : -1, 0);
        CHECK(fds[i] >= 0);
    }
    CHECK(ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0) == 0);
}

static inline void group_read(int leader)
{
    uint64_t values[1 + GROUP_SIZE];
    CHECK(read(leader, values, sizeof values) == sizeof values);
}
