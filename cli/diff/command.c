/* pmcinject diff: its options, and whether two reports can be compared at all. */
#include "cli.h"
#include "commands.h"
#include "diff/compare.h"
#include "report/text.h"

#include <getopt.h>
#include <unistd.h>

static const char help[] =
    "Usage: pmcinject diff [OPTION...] BEFORE AFTER\n"
    "Compare two measurements by region and event.\n\n"
    "Each is a report, a JSON Lines file or a folder of reports. Where both hold\n"
    "repeats, a change is shown with its 95% confidence interval.\n\n"
    "Options:\n"
    "      --fail-over EVENT=PERCENT%  fail if EVENT (or wall_ns) grew by more, in the\n"
    "                                  total or in any region; can be repeated\n"
    "      --fail-over EVENT@REGION=PERCENT%\n"
    "                                  only in the regions whose path matches the glob\n"
    "                                  REGION; EVENT@ alone stands for the total\n"
    "  -a, --all                       leave no region out\n"
    "  -h, --help                      show this help\n\n"
    "Exit status: 0 within the limits, 1 over a limit, 2 if they cannot be compared.\n\n"
    "Examples:\n"
    "  pmcinject diff before.json after.json\n"
    "  pmcinject diff --fail-over instructions=1% before.json after.json\n"
    "  pmcinject diff --fail-over 'task-clock@main/solve=5%' before/ after/\n";

static void parse_options(struct comparison *comparison, int argc, char **argv)
{
    static const struct option known[] = {{"fail-over", required_argument, NULL, 'F'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    comparison->limits = CLI_NEW(&comparison->arena, struct limit, argc);
    for (int option; (option = getopt_long(argc, argv, "ah", known, NULL)) != -1;)
        if (option == 'F')
            comparison->limits[comparison->limit_count++] = limit_parse(&comparison->arena, optarg);
        else if (option == 'a')
            comparison->unabridged = true;
        else if (option == 'h')
            cli_help(help);
        else
            cli_fail_usage("diff", NULL);
    if (argc - optind != 2)
        cli_fail_usage("diff", "two reports are needed, BEFORE and AFTER");
}

/* A run that stopped early counts less, and would pass any limit. */
static void check_complete(struct writer *writer, const struct side *side)
{
    const struct merged *merged = side->merged;
    if (merged->cut_count)
        cli_fail("cannot compare %s: it has a report that was cut short", side->path);
    if (merged->report.process.ended != ENDED_EXIT)
        cli_fail("cannot compare %s: its run crashed or did not finish (%s)", side->path,
                 text_ending(writer, &merged->report.process));
    for (const struct image *image = merged->images; image; image = image->next)
        if (process_crashed(&image->process) || image->process.ended == ENDED_RUNNING)
            cli_fail("cannot compare %s: its process %s crashed or did not finish (%s)", side->path,
                     program_name(&image->process), text_ending(writer, &image->process));
}

static void check_alike(const struct side *before, const struct side *after)
{
    const struct report *old = &before->merged->report, *new = &after->merged->report;
    if (old->process.status != new->process.status)
        cli_fail("cannot compare: the exit status is %d in %s but %d in %s", old->process.status,
                 before->path, new->process.status, after->path);
    for (size_t i = 0; i < old->event_count; i++) {
        const struct event_label *event = &old->events[i];
        size_t measure = measure_named(new, event->name);
        if (measure != NO_MEASURE && measure && measure_label(new, measure)->scope != event->scope)
            cli_fail("cannot compare: %s has the scope \"%s\" in %s but \"%s\" in %s; measure both "
                     "with the same privileges",
                     event->name, scope_names[event->scope], before->path,
                     scope_names[measure_label(new, measure)->scope], after->path);
    }
}

int command_diff(int argc, char **argv)
{
    static struct destination destination;
    struct comparison comparison = {0};
    parse_options(&comparison, argc, argv);
    destination_open(&destination, NULL, STDOUT_FILENO);
    for (int i = BEFORE; i <= AFTER; i++) {
        struct side *side = &comparison.sides[i];
        side->path = argv[optind + i];
        if (!(side->merged = merge_files(&argv[optind + i], 1)))
            return EXIT_TROUBLE;
        destination_start_writer(&destination, &side->writer, &comparison.arena,
                                 &side->merged->report);
        side->writer.unabridged = comparison.unabridged;
        check_complete(&side->writer, side);
    }
    check_alike(&comparison.sides[BEFORE], &comparison.sides[AFTER]);
    comparison_pair(&comparison);
    size_t over = limits_apply(&comparison);
    comparison_write(&comparison, over);
    return destination_close(&destination) ? over > 0 : EXIT_TROUBLE;
}
