#include "functions/workshop.h"

#include "base/lock.h"
#include "base/own_stack.h"
#include "base/sys.h"
#include "threads/threads.h"

#include <errno.h>
#include <pthread.h>

/* The demangler keeps its tree on the stack, and recurses over it. */
enum { STACK_SIZE = 1 << 20 };

static struct lock lock;
static char *stack;

static void close_for_fork(void)
{
    lock_acquire(&lock);
}

static void open_after_fork(void)
{
    lock_release(&lock);
}

bool workshop_start(void)
{
    stack = sys_map(STACK_SIZE);
    return stack && pthread_atfork(close_for_fork, open_after_fork, open_after_fork) == 0;
}

void workshop_run(void (*work)(void *context), void *context)
{
    bool began = threads_own_work_begin();
    int host_errno = errno;
    lock_acquire(&lock);
    own_stack_call_on(stack, STACK_SIZE, work, context);
    lock_release(&lock);
    errno = host_errno;
    threads_own_work_end(began);
}
