#include "run/job.h"

#include "base/sys.h"
#include "base/warnings.h"
#include "cli.h"
#include "output/mpi.h"
#include "output/run_variable.h"
#include "run/outside.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process spends CPU time after its report too: on writing it, and on freeing its memory. */
enum { ENDING_NS = 5000000, ENDING_PERCENT = 15 };

struct attempt {
    struct job *job;
    const char *events;
    const char *id, *reports; /* the run's id, and the file that its processes append to */
    struct outcome *outcome;
};

const struct plan *job_plan(struct job *job, const char *events)
{
    struct plan *plan = CLI_NEW(&job->arena, struct plan, 1);
    struct settings settings = job->settings;
    settings.events = events ?: settings.events;
    if (job->program.is_privileged)
        settings.source = SOURCE_CHOICE_RUSAGE;
    plan_build(plan, &job->arena, &settings);
    plan_close_probes(plan);
    return plan;
}

static const struct dropped *drop_functions(struct job *job, const struct dropped *rest)
{
    for (const char **name = job->settings.functions; name && *name; name++) {
        struct dropped *dropped = CLI_NEW(&job->arena, struct dropped, 1);
        *dropped = (struct dropped){*name, "functions cannot be measured from outside a program",
                                    (struct dropped *)rest};
        rest = dropped;
    }
    return rest;
}

/* Written to a file, so that it is merged like any other. It replaces what the file held. */
static bool add_outside_report(const struct attempt *attempt, struct outside *outside)
{
    static struct destination file;
    struct job *job = attempt->job;
    struct utsname machine;
    const char *warnings[WARNINGS_LIMIT];
    uname(&machine);
    struct report report = {
        .run = attempt->id,
        .process = {.host = machine.nodename,
                    .rank = mpi_rank(),
                    .command = (const char *const *)job->command,
                    .start_ns = sys_clock_ns(CLOCK_REALTIME) - attempt->outcome->wall_ns},
        .warnings = warnings,
        .warning_count = warnings_list(warnings),
    };
    outside_finish(outside, &job->arena, attempt->outcome, &report);
    report.dropped = drop_functions(job, report.dropped);
    if (!destination_open(&file, attempt->reports, -1))
        return false;
    report_write(&file.out, &job->arena, &report, FORMAT_JSONL, 0);
    return destination_close(&file) && merge_add(job->merge, attempt->reports);
}

/* A part of a run would spoil the mean of whole ones. */
static bool is_left_out(const struct attempt *attempt)
{
    bool spoils = attempt->outcome->interrupted && merge_image_count(attempt->job->merge);
    if (spoils)
        merge_warn(attempt->job->merge, "the run that was interrupted is left out");
    return spoils;
}

static bool run_from_outside(const struct attempt *attempt)
{
    struct job *job = attempt->job;
    struct outside outside = {.plan = job_plan(job, attempt->events)};
    if (!job->program.is_privileged)
        outside_open(&outside, &job->arena);
    if (!launch(attempt->outcome, job->command, (const char *[]){NULL}))
        return false;
    merge_warn(job->merge, "%s %s, so it was counted from outside: totals, no threads or regions",
               job->command[0], job->program.obstacle);
    return is_left_out(attempt) || add_outside_report(attempt, &outside);
}

/* All that is left to ask, once the program has ended, is the kernel's accounting. */
static bool add_accounted_totals(const struct attempt *attempt)
{
    struct job *job = attempt->job;
    if (job->settings.only) {
        cli_error("no program that PMC_ONLY names left a report; check the setting");
        return false;
    }
    merge_warn(
        job->merge,
        "%s left no report, so these totals are the kernel's accounting, seen from outside; %s",
        job->command[0],
        WIFSIGNALED(attempt->outcome->wait_status)
            ? "set PMC_INTERVAL to keep the regions of a program that is killed"
            : "if it starts a static or Go program, --outside counts every event");
    return add_outside_report(attempt, &(struct outside){.plan = job_plan(job, attempt->events)});
}

/* An image that ended in exec is only a wrapper, such as env or taskset. */
static bool has_more_than_wrappers(const struct merged *run)
{
    for (const struct image *image = run->images; image; image = image->next)
        if (image->process.ended != ENDED_EXEC)
            return true;
    return false;
}

static void check_completeness(const struct attempt *attempt, const struct merged *run)
{
    uint64_t used_ns = outcome_cpu_ns(attempt->outcome);
    uint64_t reported_ns = run->report.process.cpu_ns + run->report.process.setup_cpu_ns;
    uint64_t allowed_ns = used_ns * ENDING_PERCENT / 100;
    for (const struct image *image = run->images; image; image = image->next)
        allowed_ns += ENDING_NS;
    if (used_ns > reported_ns + allowed_ns && !attempt->job->settings.only)
        attempt->job->unreported_cpu_ns += used_ns - reported_ns;
}

static bool add_reports(const struct attempt *attempt)
{
    struct stat status;
    if (stat(attempt->reports, &status) != 0 || status.st_size == 0)
        return add_accounted_totals(attempt);
    const struct merged *run = merge_files((char *const *)&attempt->reports, 1);
    if (!run)
        return false;
    if (!has_more_than_wrappers(run) && !attempt->job->settings.only)
        return add_accounted_totals(attempt);
    check_completeness(attempt, run);
    return merge_add(attempt->job->merge, attempt->reports);
}

static bool run_preloaded(const struct attempt *attempt)
{
    struct job *job = attempt->job;
    const char *variables[] = {"LD_PRELOAD",
                               job->workspace.preload,
                               RUN_VARIABLE,
                               attempt->id,
                               "PMC_OUTPUT",
                               attempt->reports,
                               "PMC_FORMAT",
                               "jsonl",
                               attempt->events ? "PMC_EVENTS" : NULL,
                               attempt->events,
                               NULL};
    if (!launch(attempt->outcome, job->command, variables))
        return false;
    if (attempt->outcome->left_processes) {
        workspace_keep();
        merge_warn(job->merge,
                   "processes that %s left running are missing; when they have ended, `pmcinject "
                   "report %s` has them too",
                   job->command[0], job->workspace.folder);
    }
    return is_left_out(attempt) || add_reports(attempt);
}

bool job_run(struct job *job, const char *events, struct outcome *outcome)
{
    uint64_t number;
    getentropy(&number, sizeof number);
    const char *id = arena_format(&job->arena, "%lx", number);
    const struct attempt attempt = {job, events, id, workspace_new_file(id, &job->arena), outcome};
    return job->program.obstacle ? run_from_outside(&attempt) : run_preloaded(&attempt);
}
