/* The simulated PMU's state, shared by its hardware (pmu.c) and its system calls (pmu_syscall.c).
 */
#pragma once

#include "pmu.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

enum { MAX_EVENTS = 256, ATOM_PMU_TYPE = 10 };

struct event {
    unsigned descriptors; /* 0: the slot is free */
    ino_t inode;          /* of the memory file that stands for it */
    struct perf_event_mmap_page *page;
    struct event *leader;
    unsigned position; /* in its group */
    uint64_t order;    /* of a leader, in the line for the counters */
    uint64_t read_format, rate;
    unsigned core_type;
    bool is_topdown, is_enabled;
    unsigned index; /* as the page shows it: 0, or the counter's number plus 1 */
    uint64_t count, enabled_ns, running_ns;
    uint64_t counter;  /* the register */
    uint64_t previous; /* the register when `count` last took it in */
};

extern struct event events[MAX_EVENTS];
#define FOR_EACH_EVENT(each)                                              \
    for (struct event *each = events; each < events + MAX_EVENTS; each++) \
        if (each->descriptors)
#define FOR_EACH_MEMBER(each, group) FOR_EACH_EVENT(each) if (each->leader == (group))

long option(const char *name, long otherwise);
unsigned group_size(const struct event *leader);
void catch_rdpmc(void);
void publish(struct event *event);

/* Groups may change only between these two. */
void schedule_out(void);
void schedule_in(void);

/* Brings the group's counts and times up to date, for a read(). */
void group_update(struct event *leader);
