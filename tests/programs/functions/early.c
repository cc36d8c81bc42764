/* An x86-64 library whose thread is in its functions while they are patched. */
#include "subject.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

FUNCTION(early_with_short_start, "push %rbx; pause; pause; pop %rbx; ret");
FUNCTION(early_with_long_start, "mov $1, %eax; pause; ret");

static volatile long rounds;

static void *spin(void *unused)
{
    for (;;)
        rounds += early_with_long_start(early_with_short_start(0));
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    /* libc's own, so that libpmcinject does not see it coming. */
    __typeof__(pthread_create) *create = dlsym(dlopen(LIBC_SO, RTLD_NOW), "pthread_create");
    pthread_t thread;
    CHECK_EQUAL(create(&thread, NULL, spin, NULL), 0);
    while (!rounds)
        sched_yield();
}

/* However loaded the machine is, the thread gets to make a hooked call. */
__attribute__((destructor)) static void stop(void)
{
    for (long seen = rounds; rounds < seen + 2;)
        sched_yield();
}
