#include "hooks/life.h"

#include "base/lock.h"
#include "base/sys.h"
#include "base/warnings.h"
#include "hooks/process.h"
#include "output/output.h"
#include "output/standard_error.h"
#include "threads/threads.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/utsname.h>

static struct run run;
static struct lock lock;
static uint64_t sequence;
static int pid;

static bool report_as(enum ending ended, int status)
{
    if (sys_call(SYS_getpid) != pid)
        return false;
    lock_acquire(&lock);
    struct arena arena = {0};
    struct utsname machine = {0};
    sys_call(SYS_uname, &machine);
    const char *warnings[WARNINGS_LIMIT], *command[] = {program_invocation_name, NULL};
    struct report report = {.run = run.id,
                            .sequence = sequence++,
                            .process = {.pid = pid,
                                        .ppid = sys_call(SYS_getppid),
                                        .host = machine.nodename,
                                        .rank = run.rank,
                                        .command = command,
                                        .ended = ended,
                                        .status = status},
                            .dropped = process.plan.dropped,
                            .advice = process.plan.advice,
                            .warnings = warnings};
    threads_snapshot(&report, &arena, ended != ENDED_RUNNING);
    report.warning_count = warnings_list(warnings);
    output_deliver(&report, &arena, &process.settings, &run);
    arena_release(&arena);
    lock_release(&lock);
    return true;
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    report_as(ENDED_EXIT, status & 0xff);
}

bool life_is_measured(void)
{
    run_join(&run, &process.arena, process.settings.output);
    standard_error_keep(&run);
    run_publish(&run, &process.arena);
    for (const char **glob = process.settings.only; glob && *glob; glob++)
        if (fnmatch(*glob, program_invocation_short_name, 0) == 0)
            return true;
    return !process.settings.only;
}

void life_start(void)
{
    pid = sys_call(SYS_getpid);
    on_exit(at_exit, NULL);
}

bool life_report_now(void)
{
    bool began = threads_own_work_begin();
    bool reported = report_as(ENDED_RUNNING, -1);
    threads_own_work_end(began);
    return reported;
}
