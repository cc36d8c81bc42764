/* pmcinject list: the names that PMC_EVENTS and run -e take on this machine. */
#include "cli.h"
#include "commands.h"
#include "events/catalog.h"
#include "report/escape.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: pmcinject list [OPTION...] [PATTERN]\n"
    "List the events, sets, metrics and presets that this user can count on this machine.\n"
    "PATTERN is a part of a name or description, or a glob for whole names, in any letter case.\n\n"
    "Options:\n"
    "  -a, --all    also list what cannot be counted, with the reason\n"
    "  -n, --names  print only the names, one a line\n"
    "  -h, --help   show this help\n\n"
    "Examples:\n"
    "  pmcinject list cache\n"
    "  pmcinject list 'sched:*'\n"
    "  pmcinject list --all 'PAPI_*'\n\n"
    "The exit status is 1 if nothing is listed.\n";

static const char *const headings[NAME_KIND_COUNT] = {
    [NAME_SOFTWARE] = "Software events",
    [NAME_HARDWARE] = "Hardware events",
    [NAME_SET] = "Sets",
    [NAME_METRIC] = "Metrics",
    [NAME_PRESET] = "PAPI presets",
    [NAME_PMU] = "Events of the kernel's PMUs",
    [NAME_VENDOR] = "This CPU's own events",
    [NAME_TRACEPOINT] = "Tracepoints",
};

enum { NAME_WIDTH = 28, GAP = 2 };

struct listing {
    const char *pattern;
    bool shows_all, shows_only_names;
    struct destination to;
    const struct catalog_entry *last; /* that was printed */
    /* The first match that cannot be counted. */
    const char *refused, *reason;
};

static void parse_arguments(struct listing *listing, int argc, char **argv)
{
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},
        {"names", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "anh", options, NULL)) != -1;) {
        if (option == 'a')
            listing->shows_all = true;
        else if (option == 'n')
            listing->shows_only_names = true;
        else if (option == 'h')
            cli_help(help);
        else
            cli_fail_usage("list", NULL);
    }
    if (argc - optind > 1)
        cli_fail_usage("list", "give one pattern, in quotes if it has a *");
    listing->pattern = argv[optind] ?: "";
}

static bool matches(const struct catalog_entry *entry, const char *pattern)
{
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, entry->name, FNM_CASEFOLD) == 0;
    return strcasestr(entry->name, pattern) || strcasestr(entry->description, pattern);
}

static void put_heading(struct listing *listing, enum name_kind kind)
{
    bool colour = listing->to.colour;
    out_format(&listing->to.out, "%s%s%s%s\n", listing->last ? "\n" : "", colour ? "\033[1m" : "",
               headings[kind], colour ? "\033[m" : "");
}

static void put_row(struct listing *listing, const struct catalog_entry *entry, const char *reason)
{
    struct out *out = &listing->to.out;
    out_text(out, "  ");
    size_t width = escape_terminal(out, entry->name, SIZE_MAX);
    if (reason || *entry->description)
        for (size_t end = MAX(width, (size_t)NAME_WIDTH) + GAP; width < end; width++)
            out_char(out, ' ');
    out_text(out, reason ? "not available: " : "");
    escape_terminal(out, reason ?: entry->description, SIZE_MAX);
}

static void put_entry(struct listing *listing, const struct catalog_entry *entry,
                      const char *reason)
{
    if (listing->shows_only_names) {
        escape_terminal(&listing->to.out, entry->name, SIZE_MAX);
    } else {
        if (!listing->last || listing->last->kind != entry->kind)
            put_heading(listing, entry->kind);
        put_row(listing, entry, reason);
    }
    out_char(&listing->to.out, '\n');
    listing->last = entry;
}

static void put_matches(struct listing *listing, struct catalog *catalog)
{
    for (const struct catalog_entry *entry = catalog->entries; entry; entry = entry->next) {
        if (!matches(entry, listing->pattern))
            continue;
        const char *reason = catalog_probe(catalog, entry);
        if (!reason || listing->shows_all)
            put_entry(listing, entry, reason);
        else if (!listing->refused)
            listing->refused = entry->name, listing->reason = reason;
    }
}

static void explain_what_is_missing(const struct listing *listing)
{
    if (!listing->last && listing->refused)
        cli_error("nothing that matches can be counted here; %s: %s", listing->refused,
                  listing->reason);
    else if (!listing->last)
        cli_error("nothing matches '%s'; 'pmcinject doctor' shows what is out of reach",
                  listing->pattern);
    else if (listing->refused && !listing->shows_only_names && isatty(STDOUT_FILENO))
        cli_error("--all also lists what cannot be counted here, and why");
}

int command_list(int argc, char **argv)
{
    static struct listing listing;
    struct arena arena = {0};
    struct settings settings;
    struct catalog catalog;
    parse_arguments(&listing, argc, argv);
    settings_load(&settings, &arena, NULL);
    catalog_open(&catalog, &arena, &settings);
    destination_open(&listing.to, NULL, STDOUT_FILENO);
    put_matches(&listing, &catalog);
    catalog_close(&catalog);
    if (!destination_close(&listing.to))
        return EXIT_TROUBLE;
    explain_what_is_missing(&listing);
    return listing.last ? EXIT_SUCCESS : EXIT_FAILURE;
}
