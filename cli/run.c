/* pmcinject run: runs the program as often as the options ask, and shows the merged result. */
#include "cli.h"
#include "commands.h"
#include "output/mpi.h"
#include "output/names.h"
#include "run/exact.h"
#include "run/job.h"
#include "run/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct session {
    struct run_options options;
    struct job job;
    const struct plan *plan; /* NULL unless an option needs it */
    const char **passes;     /* of --exact, or NULL */
    size_t pass_count;
    struct outcome outcome; /* the first run's that failed, else the last one's */
};

/* Better now than after a long run. */
static void check_output(const char *path, struct arena *arena)
{
    struct stat status;
    if (!path || strcmp(path, "-") == 0 || strchr(path, '%'))
        return;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        cli_fail("cannot write %s: %s", path, strerror(EISDIR));
    if (access(exists ? path : dirname((char *)arena_format(arena, "%s", path)), W_OK) != 0)
        cli_fail("cannot write %s: %s", path, strerror(errno));
}

static bool passes_strict(const struct dropped *dropped)
{
    for (const struct dropped *each = dropped; each; each = each->next)
        cli_error("--strict: %s was dropped: %s", each->name, each->reason);
    return !dropped;
}

static void prepare(struct session *session)
{
    const struct run_options *options = &session->options;
    struct job *job = &session->job;
    check_output(options->show.path, &job->arena);
    settings_load(&job->settings, &job->arena, NULL);
    job->command = options->command;
    job->merge = merge_new();
    job->program = program_inspect(job->command[0]);
    if (options->is_outside && !job->program.obstacle)
        job->program.obstacle = "was run with --outside";
    if (options->is_exact || options->is_strict)
        session->plan = job_plan(job, NULL);
    if (options->is_strict && !passes_strict(session->plan->dropped))
        exit(EXIT_RUN_FAILED);
    session->passes = options->is_exact ? exact_passes(session->plan, &job->arena) : NULL;
    session->pass_count = 1;
    while (session->passes && session->passes[session->pass_count])
        session->pass_count++;
    workspace_open(&job->workspace, &job->arena);
}

/* At the right edge, with the cursor back where it was: out of the way of the program's output. */
static void show_progress(size_t done, size_t total)
{
    if (total > 1 && isatty(STDERR_FILENO))
        fprintf(stderr, done < total ? "\0337\033[999C\033[20Drun %zu of %zu\033[K\0338" : "\033[K",
                done + 1, total);
}

/* Runs are alike only while they end alike, and one that a signal ends is not worth repeating. */
static bool run_all(struct session *session)
{
    size_t total = session->options.repeats * session->pass_count, done = 0;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (bool goes_on = true; goes_on && done < total; done++) {
        struct outcome outcome;
        const char *events = session->passes ? session->passes[done % session->pass_count] : NULL;
        if (done > 0 && input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        show_progress(done, total);
        bool is_measured = job_run(&session->job, events, &outcome);
        goes_on = !outcome.interrupted && WIFEXITED(outcome.wait_status) &&
                  (done == 0 || outcome.wait_status == session->outcome.wait_status);
        if (session->outcome.wait_status == 0)
            session->outcome = outcome;
        if (!is_measured)
            return false;
    }
    show_progress(total, total);
    if (done < total)
        merge_warn(
            session->job.merge,
            "stopped after %zu of %zu runs: the last was interrupted or ended unlike the first",
            done, total);
    return true;
}

static bool has_region_for(const struct report *report, const char *function, struct arena *arena)
{
    int length = (int)strcspn(function, "@");
    const char *plain = arena_format(arena, "%.*s", length, function);
    const char *with_parameters = arena_format(arena, "%s(*", plain);
    report_tree_foreach (region, &report->regions)
        if (fnmatch(plain, region->name, 0) == 0 || fnmatch(with_parameters, region->name, 0) == 0)
            return true;
    return false;
}

/* A shell around the program lacks the program's functions, which is no loss. */
static void forget_functions_found_elsewhere(struct merged *merged, struct arena *arena)
{
    struct dropped **link = (struct dropped **)&merged->report.dropped;
    while (merged->images->next && *link) {
        if (has_region_for(&merged->report, (*link)->name, arena))
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
}

static struct merged *finish_merge(struct session *session)
{
    struct job *job = &session->job;
    if (session->passes)
        merge_warn(job->merge, "--exact: each hardware event was counted in one of every %zu runs",
                   session->pass_count);
    if (job->unreported_cpu_ns)
        merge_warn(job->merge, "the unaccounted CPU time is in no count: static, Go and killed "
                               "programs leave no report; --outside counts them");
    struct merged *merged = merge_finish(job->merge);
    if (!merged)
        return NULL;
    merged->report.process.cpu_ns += job->unreported_cpu_ns / merged->run_count;
    merged->report.process.unaccounted_cpu_ns += job->unreported_cpu_ns / merged->run_count;
    merged->report.process.command = (const char *const *)job->command;
    outcome_describe_ending(&session->outcome, &merged->report.process);
    if (job->settings.functions)
        forget_functions_found_elsewhere(merged, &job->arena);
    if (session->passes)
        exact_complete(&merged->report, session->plan, &job->arena);
    return merged;
}

/* The name has PMC_OUTPUT's fields, and a rank of its own if we are one of a job's ranks. */
static const char *output_name(const char *pattern, const struct merged *merged,
                               struct arena *arena)
{
    const struct run place = {.folder = ""};
    struct report_process process = merged->report.process;
    if (!pattern || strcmp(pattern, "-") == 0 || strncmp(pattern, "/dev/", strlen("/dev/")) == 0)
        return pattern;
    process.rank = mpi_rank();
    process.is_secondary = false;
    process.pid = process.pid ?: getpid();
    return name_for_report(arena, pattern, name_expand(arena, pattern, &place, &process), &process);
}

static bool show(struct session *session, const struct merged *merged)
{
    struct show_options options = session->options.show;
    options.path = output_name(options.path, merged, &session->job.arena);
    bool is_written = merged_write(merged, &options);
    if (!is_written && options.path)
        merged_write(merged, &(struct show_options){.fd = STDERR_FILENO});
    return is_written && (!session->options.is_strict || passes_strict(merged->report.dropped));
}

int command_run(int argc, char **argv)
{
    struct session session = {.options = run_options_parse(argc, argv)};
    prepare(&session);
    const struct merged *merged = run_all(&session) ? finish_merge(&session) : NULL;
    bool succeeded = merged && show(&session, merged);
    workspace_close();
    if (!succeeded && session.outcome.wait_status == 0)
        return EXIT_RUN_FAILED;
    outcome_exit(&session.outcome);
}
