#include "counters/accounting.h"

#include "base/out.h"
#include "base/proc.h"
#include "base/sys.h"

#include <sys/resource.h>

bool accounting_read_self(struct accounting *accounting)
{
    struct rusage usage;
    if (sys_call(SYS_getrusage, RUSAGE_THREAD, &usage) < 0)
        return false;
    *accounting =
        (struct accounting){usage.ru_minflt, usage.ru_majflt, usage.ru_nvcsw + usage.ru_nivcsw};
    return true;
}

static bool read_task_file(pid_t tid, const char *name, char *buffer)
{
    char path[48];
    format_into(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
    return sys_read_file(path, buffer, ACCOUNTING_BUFFER_SIZE) > 0;
}

bool accounting_read_thread(struct accounting *accounting, pid_t tid, char *buffer)
{
    *accounting = (struct accounting){0};
    uint64_t preemptions = 0;
    bool is_read = read_task_file(tid, "stat", buffer) &&
                   proc_stat_field(buffer, 10, &accounting->minor_faults) &&
                   proc_stat_field(buffer, 12, &accounting->major_faults) &&
                   read_task_file(tid, "status", buffer) &&
                   proc_status_field(buffer, "\nvoluntary_ctxt", &accounting->switches) &&
                   proc_status_field(buffer, "\nnonvoluntary_ctxt", &preemptions);
    accounting->switches += preemptions;
    return is_read;
}

uint64_t accounting_value(const struct accounting *accounting, enum event_kind kind)
{
    switch (kind) {
    case EVENT_FAULTS:
        return accounting->minor_faults + accounting->major_faults;
    case EVENT_MINOR_FAULTS:
        return accounting->minor_faults;
    case EVENT_MAJOR_FAULTS:
        return accounting->major_faults;
    case EVENT_SWITCHES:
        return accounting->switches;
    default:
        return 0;
    }
}

uint64_t accounting_cpu_ns(pid_t tid)
{
    /* The kernel's id for a thread's scheduler clock, as pthread_getcpuclockid builds it. */
    return sys_clock_ns((clockid_t)(~(unsigned)tid << 3 | 6));
}
