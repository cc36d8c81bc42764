/* pmcinject doctor: what this machine and user can count, and how to count more. */
#include "base/sys.h"
#include "cli.h"
#include "commands.h"
#include "events/pfm.h"
#include "events/probe.h"
#include "events/tracepoint.h"
#include "merge/merge.h"
#include "pmcinject.h"
#include "report/escape.h"
#include "report/writer.h"
#include "run/launch.h"
#include "run/workspace.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char help[] =
    "Usage: pmcinject doctor\n"
    "Show what this machine and user can count, how markers read it and what they cost,\n"
    "and the command that lifts each obstacle. It changes nothing.\n\n"
    "Options:\n"
    "  -h, --help  show this help\n\n"
    "Examples:\n"
    "  pmcinject doctor\n"
    "  PMC_EVENTS=cache pmcinject doctor    the cost of markers with these events\n\n"
    "The exit status is 1 if the library does not work.\n";

/* The trial is this command again, with the library in it. */
#define TRIAL_OPTION "trial"
#define TRIAL_FUNCTION "getpgrp"
enum { TRIAL_MARKERS = 1000, TOPIC_WIDTH = 18 };

static int be_the_trial(void)
{
    for (int i = 0; i < TRIAL_MARKERS; i++) {
        PMC_SCOPE("trial");
    }
    return getpgrp() < 0;
}

/* Names and reasons can hold whatever the settings do. */
static void put_row(const char *topic, const char *verdict, const char *text)
{
    char line[2048];
    struct out out = {.data = line, .capacity = sizeof line};
    size_t width = escape_terminal(&out, topic, SIZE_MAX);
    do
        out_char(&out, ' ');
    while (width++ < TOPIC_WIDTH);
    out_text(&out, verdict);
    escape_terminal(&out, text, SIZE_MAX);
    printf("  %.*s\n", (int)out.used, line);
}

static void put_fact(const char *topic, const char *text)
{
    put_row(topic, "", text);
}

/* `obstacle` is NULL if there is none. */
static void put_finding(const char *topic, const char *obstacle, const char *otherwise)
{
    const char *verdict = obstacle ? "no   " : "yes  ";
    if (cli_has_colour(STDOUT_FILENO))
        verdict = obstacle ? "\033[33mno\033[m   " : "\033[32myes\033[m  ";
    put_row(topic, verdict, obstacle ?: otherwise);
}

static bool setting_is(const char *path, uint64_t wanted)
{
    uint64_t value;
    return file_read_number(path, &value) == 0 && value == wanted;
}

static void put_machine(struct machine *machine, const struct workspace *workspace)
{
    struct utsname system;
    char level[16];
    uname(&system);
    puts("Machine");
    put_fact("kernel",
             arena_format(machine->arena, "Linux %s on %s", system.release, system.machine));
    for (size_t core = 0; core < machine_core_count(machine); core++)
        put_fact("CPU", machine_identity(machine, core));
    bool has_level = sys_read_file("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) > 0;
    put_fact("user", arena_format(machine->arena, "uid %u, with kernel.perf_event_paranoid=%s",
                                  geteuid(), has_level ? level : "unknown"));
    put_fact("library", workspace->library);
}

static const char *user_read_obstacle(struct machine *machine)
{
    if (setting_is("/proc/sys/kernel/perf_user_access", 0))
        return "they are off; turn them on with `sudo sysctl kernel.perf_user_access=1`";
    for (size_t core = 0; core < machine_core_count(machine); core++) {
        const char *path =
            arena_format(machine->arena, PMU_FOLDER "/%s/rdpmc", machine->cores[core].pmu);
        if (setting_is(path, 0))
            return arena_format(machine->arena,
                                "they are off; turn them on with `echo 1 | sudo tee %s`", path);
    }
    return NULL;
}

static void put_hardware(struct machine *machine)
{
    put_finding("vendor's names", pfm_obstacle(machine), "libpfm4 knows this CPU");
    put_finding("user-space reads", user_read_obstacle(machine), "nothing turns them off");
    put_finding(
        "every counter",
        setting_is("/proc/sys/kernel/nmi_watchdog", 1)
            ? "the NMI watchdog may hold one; free it with `sudo sysctl kernel.nmi_watchdog=0`"
            : NULL,
        "the NMI watchdog holds none");
}

static void put_access(struct machine *machine)
{
    const char *no_hardware = probe_hardware_obstacle(machine);
    const char *no_perf = machine->access == PERF_DENIED ? no_hardware : NULL;
    const char *no_kernel = machine->access == PERF_FULL
                                ? NULL
                                : "it needs privilege; allow it with " KERNEL_COUNTING_REMEDY;
    puts("\nWhat can be counted");
    put_finding("time and faults", NULL,
                no_perf ? "by the kernel's accounting, as are context switches" : "by perf");
    put_finding("perf events", no_perf, "perf_event_open works");
    if (no_perf)
        return;
    put_finding("in the kernel", no_kernel, "counts cover user space and the kernel");
    put_finding("tracepoints", tracepoint_obstacle() ?: no_kernel, "see `pmcinject list '*:*'`");
    put_finding("hardware events", no_hardware, "see `pmcinject list`");
    if (!no_hardware)
        put_hardware(machine);
}

static const struct report *run_trial(const struct workspace *workspace, struct arena *arena)
{
    const char *path = arena_format(arena, "%s/trial.json", workspace->folder);
    const char *command[] = {"/proc/self/exe", "doctor", "--" TRIAL_OPTION, NULL};
    const char *variables[] = {"LD_PRELOAD",
                               workspace->preload,
                               "PMC_OUTPUT",
                               path,
                               "PMC_FORMAT",
                               "json",
                               "PMC_FUNCTIONS",
                               TRIAL_FUNCTION,
                               "PMC_ONLY",
                               "",
                               "PMC_MARKERS",
                               "",
                               NULL};
    struct outcome outcome;
    if (!launch(&outcome, (char *const *)command, variables) || access(path, F_OK) != 0)
        return NULL;
    const struct merged *merged = merge_files((char *const *)&path, 1);
    return merged && merged->report.marker_cost.read_path ? &merged->report : NULL;
}

static void put_trial(const struct report *report, struct arena *arena)
{
    const char *no_functions = NULL;
    for (const struct dropped *dropped = report->dropped; dropped; dropped = dropped->next)
        if (strcmp(dropped->name, TRIAL_FUNCTION) == 0)
            no_functions = dropped->reason;
    put_finding("functions by name", no_functions, "and OpenMP's, PAPI's and LIKWID's regions");
    puts("\nWith the present settings");
    for (const struct event_label *event = report->events;
         event < report->events + report->event_count; event++)
        put_finding(event->name, NULL,
                    arena_format(arena, "source %s, scope %s", source_names[event->source],
                                 scope_names[event->scope]));
    for (const struct dropped *dropped = report->dropped; dropped; dropped = dropped->next)
        if (dropped->reason != no_functions)
            put_finding(dropped->name, dropped->reason, NULL);
    put_fact("read path", report->marker_cost.read_path);
    put_fact("marker cost",
             arena_format(arena, "%.0f ns for a begin and its end", report->marker_cost.pair_ns));
    for (size_t i = 0; i < report->warning_count; i++)
        put_fact("warning", report->warnings[i]);
}

int command_doctor(int argc, char **argv)
{
    static const struct option known[] = {
        {"help", no_argument, NULL, 'h'}, {TRIAL_OPTION, no_argument, NULL, 'T'}, {0}};
    int option = getopt_long(argc, argv, "h", known, NULL);
    if (option == 'T')
        return be_the_trial();
    if (option == 'h')
        cli_help(help);
    if (option != -1 || optind < argc)
        cli_fail_usage("doctor", option == -1 ? "it takes no arguments" : NULL);
    struct arena arena = {0};
    struct machine machine = {.arena = &arena};
    struct workspace workspace;
    workspace_open(&workspace, &arena);
    put_machine(&machine, &workspace);
    put_access(&machine);
    probes_close(machine.probes);
    const struct report *report = run_trial(&workspace, &arena);
    if (report)
        put_trial(report, &arena);
    else
        put_finding("markers", "the library gave no report; see the messages above", NULL);
    return report ? EXIT_SUCCESS : EXIT_FAILURE;
}
