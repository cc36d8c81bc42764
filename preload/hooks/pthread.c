/* Gives every new thread its counters before it runs any of the host's code. */
#include "hooks/next.h"
#include "hooks/process.h"
#include "threads/registry.h"
#include "threads/threads.h"

#include <pthread.h>
#include <threads.h>

static struct thread *prepare(void *(*routine)(void *), void *argument)
{
    if (!process_start())
        return NULL;
    bool began = threads_own_work_begin();
    struct thread *thread = registry_new_thread();
    if (thread)
        thread->start = (struct thread_start){routine, argument};
    threads_own_work_end(began);
    return thread;
}

static struct thread_start attach(struct thread *prepared)
{
    struct thread_start start = prepared->start;
    registry_attach(prepared, true);
    return start;
}

static void *run_posix_thread(void *prepared)
{
    struct thread_start start = attach(prepared);
    return start.routine(start.argument);
}

static int run_c11_thread(void *prepared)
{
    struct thread_start start = attach(prepared);
    return ((thrd_start_t)(void (*)(void))start.routine)(start.argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct thread *thread = prepare(routine, argument);
    if (!thread)
        return NEXT(pthread_create)(id, attributes, routine, argument);
    int error = NEXT(pthread_create)(id, attributes, run_posix_thread, thread);
    if (error)
        registry_give_back(thread);
    return error;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = prepare((void *(*)(void *))(void (*)(void))routine, argument);
    if (!thread)
        return NEXT(thrd_create)(id, routine, argument);
    int result = NEXT(thrd_create)(id, run_c11_thread, thread);
    if (result != thrd_success)
        registry_give_back(thread);
    return result;
}
