/*
 * How the plan's events map onto what a thread opens and onto the numbers that a region keeps,
 * its channels. Fixed at start-up. The channels come in this order:
 *
 *   wall time, CPU time, software counts, each group's time off the counters, grouped events
 *
 * All but the last kind are lazy: between page faults and context switches they follow the clock
 * or stand still, so a marker need not look at them.
 */
#pragma once

#include "base/macros.h"
#include "events/plan.h"

enum { CHANNEL_WALL, CHANNEL_CPU, CHANNEL_FIRST_SOFTWARE };

struct software_channel {
    enum event_kind kind;
    int member; /* its place in the software group; -1 if it comes from the kernel's accounting */
};

struct group_layout {
    const struct event_group *plan;
    size_t first_channel, first_descriptor;
};

struct channels {
    size_t first_missed, first_grouped, count;
    const struct plan *plan;
    enum read_choice read;
    size_t *of_event;
    size_t of_switches;                /* also if no event asks for them; 0 without any events */
    struct software_channel *software; /* indexed by channel */
    struct group_layout *groups;
    size_t *group_of; /* indexed by channel, from first_missed on */
    size_t descriptor_count, read_buffer_words;

    /* The software group: the first descriptors. Its enabled time is task-clock, for free. */
    struct perf_event_attr *members;
    size_t member_count;
    size_t fault_member_count; /* if there are any, the last member sees every fault they do */
    bool reports_accounting;   /* some event, and not just `of_switches`, comes from rusage */
    bool accounts_faults, accounts_switches;
};

extern HIDDEN struct channels channels;

/* False without memory. */
bool channels_build(struct arena *arena, const struct plan *plan, enum read_choice read);
