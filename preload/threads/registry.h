/* The list of live threads, from their start to their end. */
#pragma once

#include "base/lock.h"
#include "threads/ended.h"
#include "threads/thread.h"

struct registry {
    struct lock lock;
    struct arena arena;
    struct thread *live, **live_end; /* oldest first */
    struct thread *spare;
    struct ended ended;
    uint64_t started_ns, first_cpu_ns;
    pid_t pid;
    atomic_int own_tid; /* of the library's own thread, or 0 */
    struct marker_cost marker_cost;
    bool markers_are_started;
};

/* NULL in a process that is not measured, and in a child that no fork handler has seen. */
struct registry *registry_of_process(void);

/* A blank thread for one that is about to be created, or NULL. Give it back if that fails. */
struct thread *registry_new_thread(void);
void registry_give_back(struct thread *thread);

/* Counts the calling thread as `thread` until it ends. `is_new` says that it has done nothing yet.
 */
void registry_attach(struct thread *thread, bool is_new);

/* The same for a thread that no hook has seen being created. */
void registry_attach_unseen(void);

/* In a forked child: starts an empty list, and counts the calling thread. */
void registry_restart(void);
