#include "base/lock.h"

#include "base/sys.h"

#include <linux/futex.h>

enum { FREE, HELD, CONTENDED };

static _Thread_local volatile unsigned held;

void lock_acquire(struct lock *lock)
{
    uint64_t previous = sys_block_signals();
    held++;
    int expected = FREE;
    if (!atomic_compare_exchange_strong(&lock->state, &expected, HELD))
        while (atomic_exchange(&lock->state, CONTENDED) != FREE)
            sys_call(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
    lock->holder_signal_mask = previous;
}

void lock_release(struct lock *lock)
{
    uint64_t previous = lock->holder_signal_mask;
    if (atomic_exchange(&lock->state, FREE) == CONTENDED)
        sys_call(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
    held--;
    sys_restore_signals(previous);
}

bool lock_any_held(void)
{
    return held;
}
