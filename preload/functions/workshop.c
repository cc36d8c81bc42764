#include "functions/workshop.h"

#include "base/lock.h"
#include "threads/threads.h"

#include <errno.h>
#include <pthread.h>

static struct lock lock;

static void close_for_fork(void)
{
    lock_acquire(&lock);
}

static void open_after_fork(void)
{
    lock_release(&lock);
}

void workshop_start(void)
{
    pthread_atfork(close_for_fork, open_after_fork, open_after_fork);
}

struct workshop_visit workshop_enter(void)
{
    bool is_own_work = threads_own_work_begin();
    lock_acquire(&lock);
    return (struct workshop_visit){errno, is_own_work};
}

void workshop_leave(struct workshop_visit visit)
{
    errno = visit.host_errno;
    lock_release(&lock);
    threads_own_work_end(visit.is_own_work);
}
