/* One thread's open counters, and their totals as any thread can read them. */
#pragma once

#include "counters/accounting.h"
#include "counters/channels.h"
#include "counters/perf.h"

/* The `open_error` of a thread that we only found when we reported. */
enum { COUNTERS_NEVER_OPENED = 1 };

struct counters {
    pid_t tid;
    struct descriptor *descriptors; /* channels.descriptor_count of them */
    bool software_is_open;
    int open_error;              /* the first -errno; then accounting stands in where it can */
    atomic_bool lost;            /* they opened, but were closed or stopped behind our back */
    uint64_t first_cpu_ns;       /* what the thread had used before we came */
    uint64_t cpu_ns_before_open; /* the same for a new thread, whose CPU time includes it */
    struct accounting first;
};

/* Starts counting the calling thread. `is_new` says that it has done nothing yet. */
void counters_open(struct counters *counters, struct descriptor *descriptors, bool is_new);
void counters_close(struct counters *counters);

/* Starts them again after the host has stopped them. */
void counters_enable(struct counters *counters);

/* The thread's CPU time since it has been counted, by the kernel's accounting. */
uint64_t counters_cpu_ns(const struct counters *counters);

/* Why the counts are not what the plan says, or NULL. */
const char *counters_note(const struct counters *counters);

/* Whether regions can have this channel's count. */
bool counters_have_channel(const struct counters *counters, size_t channel);

/* Reads the whole software group, or just its fault watcher, into their places in `values`. */
bool counters_read_software(struct counters *counters, uint64_t *values, uint64_t *buffer);
bool counters_read_faults(struct counters *counters, uint64_t *values, uint64_t *buffer);

/* Puts `now` into the channels that come from accounting: all of them, if perf is not open. */
void counters_take_accounting(const struct counters *counters, uint64_t *values,
                              const struct accounting *now);

struct group_times {
    uint64_t enabled_ns, running_ns;
};

/* Reads a group, summed over the core types, into its places in `values`. */
bool counters_read_group(struct counters *counters, const struct group_layout *group,
                         uint64_t *values, struct group_times *times, uint64_t *buffer);

/* The part of `later - earlier` in which the group was off the counters. */
uint64_t group_missed_ns(const struct group_layout *group, struct group_times earlier,
                         struct group_times later);

/* What a count would have been, had its group been on the counters all the time. */
uint64_t group_estimate(const struct group_layout *group, uint64_t count, double enabled,
                        double running);
