/*
 * A report as plain data, and its writers. The library and the command both fill it.
 * A CPU time or a thread's wall time of 0 is not known.
 */
#pragma once

#include "base/out.h"
#include "events/plan.h"
#include "report/tree.h"

enum { REPORT_SCHEMA = 1 };

enum ending { ENDED_EXIT, ENDED_SIGNAL, ENDED_EXEC, ENDED_RUNNING };

struct report_process {
    int pid, ppid;
    const char *host;
    int rank;                   /* -1 outside MPI */
    const char *const *command; /* ends with NULL */
    /* CLOCK_REALTIME when this image began to count, the same in all its reports; 0 if unknown.
     * It tells apart images that share a pid. */
    uint64_t start_ns;
    uint64_t wall_ns;
    enum ending ended;
    bool is_secondary;           /* not the last image of its run's, or rank's, first process */
    int status;                  /* the exit status or the signal's number; -1 if there is none */
    uint64_t cpu_ns;             /* of the whole process, by the kernel's own accounting */
    uint64_t unaccounted_cpu_ns; /* the part of it that no thread's row covers */
    uint64_t setup_cpu_ns;       /* what the library used before it began to count; no part of it */
};

struct report_thread {
    int tid; /* 0 for a row that stands for many ended threads */
    const char *name;
    uint64_t thread_count; /* how many threads the row stands for */
    uint64_t cpu_ns;       /* known whatever the events are; orders the rows */
    uint64_t wall_ns;      /* how long it was measured */
    const char *note;      /* why its counts are unknown or have another source; or NULL */
    struct count *counts;  /* one for each event */
    struct report_tree regions;
    struct report_thread *next;
};

/* What an empty begin and end cost in this process. */
struct marker_cost {
    const char *read_path; /* how markers read the counters; NULL if no marker ran */
    double pair_ns;
    /* For each event, what was taken out of every call as the markers' own. May be NULL. */
    const uint64_t *subtracted;
};

struct report {
    const char *run;
    uint64_t sequence;
    struct report_process process;
    const struct event_label *events;
    size_t event_count;
    const struct metric *metrics;
    size_t metric_count;
    const struct dropped *dropped;
    const char *const *warnings;
    size_t warning_count;
    const char *advice; /* one line on how to count more, or NULL */
    struct marker_cost marker_cost;
    struct count *counts;       /* one for each event: the threads' known counts, added up */
    struct report_tree regions; /* all threads together */
    struct report_thread *threads;
};

/*
 * Writes the whole report but does not flush. Working memory comes from `scratch`. `width` is the
 * terminal's, or 0.
 */
void report_write(struct out *out, struct arena *scratch, const struct report *report,
                  enum report_format format, size_t width);
