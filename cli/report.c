/* pmcinject report */
#include "cli.h"
#include "commands.h"
#include "show/show.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: pmcinject report [OPTION...] REPORT...\n"
    "Merge JSON or JSON Lines reports into one, and convert it.\n\n"
    "A run's processes and a job's ranks are summed. Separate runs are repeats: the\n"
    "result is their mean. A REPORT is a file, a folder of them, or - for standard input.\n\n"
    "Options:\n"
    "      --format FORMAT  text, json, jsonl, csv or html (default: by FILE's ending)\n"
    "  -o, --output FILE    write to FILE instead of standard output\n"
    "  -a, --all            leave no thread or region out of the text\n"
    "  -h, --help           show this help\n\n"
    "Examples:\n"
    "  pmcinject report app.json\n"
    "  pmcinject report -o job.html job*.json\n"
    "  pmcinject report --format csv runs.jsonl\n";

static struct show_options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"format", required_argument, NULL, 'F'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct show_options options = {.fd = STDOUT_FILENO};
    const char *format = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:ah", known, NULL)) != -1;)
        if (option == 'F')
            format = optarg;
        else if (option == 'o')
            options.path = optarg;
        else if (option == 'a')
            options.unabridged = true;
        else if (option == 'h')
            cli_help(help);
        else
            cli_fail_usage("report", NULL);
    options.format = show_format_for(format, options.path);
    return options;
}

int command_report(int argc, char **argv)
{
    struct show_options options = parse_options(argc, argv);
    if (optind == argc)
        cli_fail_usage("report", "no report was given");
    const struct merged *merged = merge_files(argv + optind, argc - optind);
    return merged && merged_write(merged, &options) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
