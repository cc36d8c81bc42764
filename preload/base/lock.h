/*
 * A lock for slow paths. Signals are blocked while it is held, so a handler that reports cannot
 * wait for its own thread. A zeroed struct is unlocked, which is also how a forked child resets it.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct lock {
    atomic_int state;
    uint64_t holder_signal_mask;
};

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* Whether this thread holds or awaits any. Faults cannot be blocked, so their handlers must ask. */
bool lock_any_held(void);
