/*
 * This process's place in its run.
 *
 * The name in PMC_OUTPUT belongs to a *leader*: the run's first process, an MPI rank's first, or
 * the first that was given another name.
 */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* What descendants inherit. All of one type, to be written and read as a list. */
struct run_facts {
    uint64_t started_ns; /* by the real-time clock; 0 if the run was started from outside */
    uint64_t rank_plus_one, output_hash;
    uint64_t leader_pid, leader_seen_ns; /* by the boot clock, to tell a reused pid */
    uint64_t leader_is_first;            /* so any file of that name is from an earlier run */
    /* The outlet: the host's number for it, which file it is, and who holds a copy where. */
    uint64_t outlet_number, outlet_device, outlet_inode, outlet_pid, outlet_fd;
};

struct run {
    const char *id;
    const char *folder;   /* that a relative PMC_OUTPUT starts from; "" if unknown */
    const char *variable; /* PMC_RUN=..., once it is published */
    const char *library;  /* this library's file name, without its folder */
    int rank;             /* -1 outside MPI */
    bool is_leader;
    bool owns_outlet; /* this process's descriptor is the run's outlet */
    struct run_facts facts;
};

/* Joins the run that the environment names, or starts one. `output` is the setting, or NULL. */
void run_join(struct run *run, struct arena *arena, const char *output);

/* Puts the run into the environment, if descendants need to know more than it says already. */
void run_publish(struct run *run, struct arena *arena);

/* Whether a program started with `environment` would load the library, yet begin a new run. */
bool run_is_missing_from(const struct run *run, char *const *environment);

/* Copies `environment` into `room`, which has that size, and adds the run's variable. */
size_t run_size_added_to(char *const *environment);
char **run_add_to(const struct run *run, char *const *environment, char **room);
