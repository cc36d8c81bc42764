#include "hooks/reporting.h"

#include "base/lock.h"
#include "base/own_stack.h"
#include "base/sys.h"
#include "base/warnings.h"
#include "functions/functions.h"
#include "hooks/process.h"
#include "output/output.h"
#include "report/derived.h"
#include "threads/threads.h"

#include <sys/utsname.h>

static const struct run *own_run;
static const char *const *own_command;
static size_t warnings_at_start;

static struct {
    atomic_int pid;
    atomic_bool is_dying;
    struct lock lock; /* guards the rest, our own stack and the output */
    bool has_ended;
    unsigned execs_under_way;
    uint64_t start_ns, sequence;
} state;

static void assemble_and_deliver(void *ending)
{
    struct arena arena = {0};
    struct utsname machine = {0};
    const char *warnings[WARNINGS_LIMIT];
    sys_call(SYS_uname, &machine);
    struct report report = {
        .run = own_run->id,
        .sequence = state.sequence++,
        .process = *(struct report_process *)ending,
        .dropped = functions_dropped(&arena, process.plan.dropped),
        .warnings = warnings,
        .advice = process.plan.advice,
    };
    report.process.pid = state.pid;
    report.process.start_ns = state.start_ns;
    report.process.setup_cpu_ns = process.setup_cpu_ns;
    report.process.is_secondary = !own_run->is_leader || report.process.ended == ENDED_EXEC;
    report.process.ppid = sys_call(SYS_getppid);
    report.process.host = machine.nodename;
    report.process.rank = own_run->rank;
    report.process.command = own_command;
    threads_snapshot(&report, &arena, report.process.ended != ENDED_RUNNING);
    derived_add_to(&report, &process.plan, &arena);
    report.warning_count = warnings_list(warnings);
    output_deliver(&report, &arena, &process.settings, own_run);
    arena_release(&arena);
}

static bool report_as(enum ending ended, int status)
{
    if (!reporting_is_on() || lock_any_held())
        return false;
    bool began = threads_own_work_begin();
    lock_acquire(&state.lock);
    /* An exec under way would kill this thread in mid-report. */
    bool is_due = !state.has_ended && !(ended == ENDED_RUNNING && state.execs_under_way);
    if (is_due) {
        state.has_ended = ended == ENDED_EXIT || ended == ENDED_SIGNAL;
        state.execs_under_way += ended == ENDED_EXEC;
        struct report_process ending = {.ended = ended, .status = status};
        own_stack_call(assemble_and_deliver, &ending);
    }
    lock_release(&state.lock);
    threads_own_work_end(began);
    return is_due;
}

/* The wait is bounded because a debugger can discard the signal. */
void reporting_yield_to_death(void)
{
    if (state.is_dying && reporting_is_on())
        sys_sleep_ns(NS_PER_SECOND);
}

static void turn_on(void)
{
    state.start_ns = sys_clock_ns(CLOCK_REALTIME);
    state.pid = sys_call(SYS_getpid);
}

void reporting_start(const struct run *run, const char *const *command)
{
    warnings_at_start = warnings_count();
    own_run = run;
    own_command = command;
    turn_on();
}

bool reporting_is_on(void)
{
    return state.pid && state.pid == sys_call(SYS_getpid);
}

void reporting_restart_in_child(void)
{
    memset(&state, 0, sizeof state);
    process.setup_cpu_ns = 0;
    warnings_truncate(warnings_at_start);
    output_restart_in_child();
    turn_on();
}

bool reporting_running(void)
{
    return report_as(ENDED_RUNNING, -1);
}

void reporting_exit(int status)
{
    reporting_yield_to_death();
    report_as(ENDED_EXIT, status & 0xff);
    reporting_yield_to_death();
}

void reporting_death(int signal)
{
    if (!reporting_is_on())
        return;
    reporting_yield_to_death();
    state.is_dying = true;
    report_as(ENDED_SIGNAL, signal);
}

bool reporting_exec(void)
{
    reporting_yield_to_death();
    bool reported = report_as(ENDED_EXEC, -1);
    reporting_yield_to_death();
    return reported;
}

void reporting_exec_failed(void)
{
    bool began = threads_own_work_begin();
    lock_acquire(&state.lock);
    bool needs_report = --state.execs_under_way == 0 && output_withdraw_exec();
    lock_release(&state.lock);
    threads_own_work_end(began);
    if (needs_report)
        reporting_running();
}

void reporting_exit_failed(void)
{
    lock_acquire(&state.lock);
    state.has_ended = false;
    lock_release(&state.lock);
}
