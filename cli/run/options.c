#include "run/options.h"

#include "cli.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPEATS_LIMIT = 10000 };

static const char help[] =
    "Usage: pmcinject run [OPTION...] [--] COMMAND [ARGUMENT...]\n"
    "Run a command under the library, and give one report for it and all its children.\n\n"
    "Options:\n"
    "  -e, --events LIST     the events, sets and metrics to count; see 'pmcinject list'\n"
    "  -f, --functions LIST  the functions to measure as regions: name or name@library\n"
    "  -m, --markers LIST    other sources of regions: papi, likwid, openmp\n"
    "  -o, --output FILE     write to FILE instead of standard error; - is standard output\n"
    "      --format FORMAT   text, json, jsonl, csv or html (default: by FILE's ending)\n"
    "  -a, --all             leave no thread or region out of the text\n"
    "  -r, --repeat N        run it N times, and give the mean and its confidence interval\n"
    "      --exact           run it once for each group of events instead of multiplexing\n"
    "      --strict          fail if an event or function cannot be measured\n"
    "      --outside         count only totals, without entering the program\n"
    "  -h, --help            show this help\n\n"
    "Examples:\n"
    "  pmcinject run -- make -j2\n"
    "  pmcinject run -e ipc,cache -f deflate -- python3 pack.py\n"
    "  pmcinject run -r 10 -o before.json -- ./app\n\n"
    "The exit status is the command's; 125 if it succeeded but the measurement did not.\n";

static const struct option known[] = {
    {"events", required_argument, NULL, 'e'},  {"functions", required_argument, NULL, 'f'},
    {"markers", required_argument, NULL, 'm'}, {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, 'F'},  {"all", no_argument, NULL, 'a'},
    {"repeat", required_argument, NULL, 'r'},  {"exact", no_argument, NULL, 'X'},
    {"strict", no_argument, NULL, 'S'},        {"outside", no_argument, NULL, 'O'},
    {"help", no_argument, NULL, 'h'},          {0},
};

/* The first use of an option replaces the setting, and later ones add to the list. */
static void add_to_setting(const char *variable, char **list, const char *items)
{
    char *before = *list;
    if (asprintf(list, "%s%s%s", before ?: "", before ? "," : "", items) < 0)
        cli_need(NULL);
    setenv(variable, *list, true);
    free(before);
}

static unsigned parse_repeats(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > REPEATS_LIMIT)
        cli_fail("-r takes a number from 1 to %d, not '%s'", REPEATS_LIMIT, text);
    return count;
}

struct run_options run_options_parse(int argc, char **argv)
{
    static char *events, *functions, *markers;
    struct run_options options = {.show.fd = STDERR_FILENO, .repeats = 1};
    const char *format = NULL;
    for (int option; (option = getopt_long(argc, argv, "+e:f:m:o:ar:h", known, NULL)) != -1;) {
        switch (option) {
        case 'e':
            add_to_setting("PMC_EVENTS", &events, optarg);
            break;
        case 'f':
            add_to_setting("PMC_FUNCTIONS", &functions, optarg);
            break;
        case 'm':
            add_to_setting("PMC_MARKERS", &markers, optarg);
            break;
        case 'o':
            options.show.path = optarg, options.show.fd = STDOUT_FILENO;
            break;
        case 'F':
            format = optarg;
            break;
        case 'a':
            options.show.unabridged = true;
            break;
        case 'r':
            options.repeats = parse_repeats(optarg);
            break;
        case 'X':
            options.is_exact = true;
            break;
        case 'S':
            options.is_strict = true;
            break;
        case 'O':
            options.is_outside = true;
            break;
        case 'h':
            cli_help(help);
        default:
            cli_fail_usage("run", NULL);
        }
    }
    if (optind == argc)
        cli_fail_usage("run", "no command was given");
    options.command = argv + optind;
    options.show.format = show_format_for(format, options.show.path);
    return options;
}
