/* What this process counts: the user's events, resolved, probed and grouped once at start-up. */
#pragma once

#include "base/arena.h"
#include "events/metric.h"
#include "settings/settings.h"

#include <linux/perf_event.h>

/* A hybrid CPU has one core PMU for each type of core; other CPUs have one. */
enum { MAX_CORE_TYPES = 3 };

enum event_source { SOURCE_PERF, SOURCE_RUSAGE };
enum event_scope { SCOPE_ALL, SCOPE_USER, SCOPE_KERNEL };

/* What makes the count move, which decides how it can be read. */
enum event_kind {
    EVENT_CPU_TIME, /* task-clock and cpu-clock */
    EVENT_FAULTS,
    EVENT_MINOR_FAULTS,
    EVENT_MAJOR_FAULTS,
    EVENT_SWITCHES,
    EVENT_MIGRATIONS,
    EVENT_GROUPED, /* all others; each is in exactly one event_group */
};

/* What a report says about an event. */
struct event_label {
    const char *name; /* as the user wrote it */
    const char *unit; /* "ns", "bytes"..., or "" for a plain count */
    const char *description;
    enum event_source source;
    enum event_scope scope;
};

struct event {
    struct event_label label;
    const char *written_name; /* names it in a list, which a label from a name= term does not */
    enum event_kind kind;
    /* One for each variant of its group, else just the first. Sets only what selects the event:
     * size, type, the configs and the exclude bits. Unused for SOURCE_RUSAGE. */
    struct perf_event_attr attr[MAX_CORE_TYPES];
};

/* Events that are scheduled together. It is known to open, with its first member as the leader. */
struct event_group {
    const size_t *members; /* indexes into the plan's events */
    size_t member_count;
    size_t variant_count; /* it is opened once for each core type, and the counts are summed */
    bool on_core_pmu;     /* so it may be readable from user space */
    /* It exists on some core types only: time not running is no cause to scale its counts. */
    bool on_some_cores_only;
};

/* An event or function that cannot be measured. The reason names the cause and a remedy. */
struct dropped {
    const char *name, *reason;
    struct dropped *next;
};

enum perf_access { PERF_DENIED, PERF_USER_ONLY, PERF_FULL };

struct plan {
    struct event *events; /* in the user's order */
    size_t event_count;
    struct event_group *groups;
    size_t group_count;
    struct metric *metrics;
    size_t metric_count;
    /* Events that take several counters. Their formulas are the first of the metrics. */
    struct event_label *derived;
    size_t derived_count;
    struct dropped *dropped;
    /* PERF_DENIED also when no event comes from perf; then perf must not be called at all. */
    enum perf_access access;
    const char *advice; /* one line on how to count more, or NULL */
    struct probes *probes;
};

/* Never fails: what cannot be counted is dropped. May use malloc, so call it at start-up. */
void plan_build(struct plan *plan, struct arena *arena, const struct settings *settings);

/*
 * Closes the descriptors that probing left open. Call it after the first thread has opened its
 * own: closing an event's last descriptor makes the kernel patch code, for up to 80 ms.
 */
void plan_close_probes(struct plan *plan);
