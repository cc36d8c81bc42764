/* The pmcinject command: finds the subcommand and hands over to it. */
#include "cli.h"
#include "commands.h"

#include <stdio.h>

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run a program and report on it and its children", command_run},
    {"report", "merge reports and convert them to text, JSON, CSV or HTML", command_report},
    {"diff", "compare two measurements, and fail if one is over a limit", command_diff},
    {"top", "follow a running program's interval reports", command_top},
    {"list", "list the events, sets and presets that work here", command_list},
    {"doctor", "show what can be counted here, and how to count more", command_doctor},
};

static noreturn void help(void)
{
    puts("Usage: pmcinject COMMAND [ARGUMENT...]\n"
         "Count CPU performance events for each thread and region of any program.\n\n"
         "Commands:");
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        printf("  %-8s %s\n", commands[i].name, commands[i].summary);
    cli_help("\nOptions:\n"
             "  -h, --help     show this help; after a command, show its own\n"
             "  -V, --version  show the version\n\n"
             "Examples:\n"
             "  pmcinject run -- xz -T2 -k big.tar\n"
             "  pmcinject run -r 5 -o before.json -- ./app\n"
             "  pmcinject diff --fail-over task-clock=5% before.json after.json\n"
             "  pmcinject report -o job.html job*.json\n");
}

static bool is_one_of(const char *word, const char *short_form, const char *long_form)
{
    return strcmp(word, short_form) == 0 || strcmp(word, long_form) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        cli_fail_usage("", "a command is missing");
    if (argc == 3 && strcmp(argv[1], "help") == 0)
        argv[1] = argv[2], argv[2] = (char *)"--help";
    if (is_one_of(argv[1], "-h", "--help") || strcmp(argv[1], "help") == 0)
        help();
    if (is_one_of(argv[1], "-V", "--version"))
        cli_help("pmcinject " PMC_VERSION "\n");
    char text[256];
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0) {
            /* getopt starts its messages with this. */
            argv[1] = format_into(text, sizeof text, "pmcinject %s", commands[i].name);
            return commands[i].run(argc - 1, argv + 1);
        }
    cli_fail_usage("", format_into(text, sizeof text, "'%.*s' is not a command", 200, argv[1]));
}
