/* A host that stops its own perf events by prctl would stop ours with them. */
#include "hooks/next.h"
#include "threads/thread.h"

#include <stdarg.h>
#include <sys/prctl.h>

DEFINE_NEXT(prctl)

EXPORT int prctl(int option, ...)
{
    unsigned long arguments[4];
    va_list list;
    va_start(list, option);
    for (size_t i = 0; i < LENGTH_OF(arguments); i++)
        arguments[i] = va_arg(list, unsigned long);
    va_end(list);
    int result = next_prctl()(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    if (option == PR_TASK_PERF_EVENTS_DISABLE && thread_gate(this_thread) & GATE_COUNTED)
        counters_enable(&this_thread->counters);
    return result;
}
