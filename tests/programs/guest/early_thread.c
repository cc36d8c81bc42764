/* A library whose constructor runs before ours, and works on a thread that it starts. */
#include "guest.h"

static void *work(void *unused)
{
    fault_in("early", 100);
    return unused;
}

__attribute__((constructor)) static void start_early(void)
{
    pthread_join(start_thread(work, NULL), NULL);
}
