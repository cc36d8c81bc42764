/* pmcinject top: its options, and when to draw. */
#include "base/sys.h"
#include "commands.h"
#include "top/frame.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLLS_PER_SECOND = 20, PATIENCE_SECONDS = 3 };

static const char help[] =
    "Usage: pmcinject top [OPTION...] FILE\n"
    "Follow a running program's interval reports: rates by thread and region.\n\n"
    "FILE is the program's JSON or JSON Lines output. Each report draws the screen anew,\n"
    "or adds one where the output is no terminal. It stops when the program has ended.\n\n"
    "Options:\n"
    "  -n, --frames N  stop after N screens\n"
    "  -h, --help      show this help\n\n"
    "Example:\n"
    "  PMC_INTERVAL=1s PMC_OUTPUT=live.jsonl LD_PRELOAD=libpmcinject.so ./server &\n"
    "  pmcinject top live.jsonl\n";

static long parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"frames", required_argument, NULL, 'n'}, {"help", no_argument, NULL, 'h'}, {0}};
    long frames = -1;
    char *end;
    for (int option; (option = getopt_long(argc, argv, "n:h", known, NULL)) != -1;)
        if (option == 'h')
            cli_help(help);
        else if (option != 'n')
            cli_fail_usage("top", NULL);
        else if ((frames = strtol(optarg, &end, 10)) < 1 || *end)
            cli_fail_usage("top", "the number of frames must be 1 or more");
    if (argc - optind != 1)
        cli_fail_usage("top", "one file is needed");
    return frames;
}

static void poll_or_exit(struct follower *follower)
{
    if (!follower_poll(follower))
        exit(EXIT_TROUBLE);
}

/* Someone at a terminal can give up by themselves; a script cannot. */
static void wait_for_first_report(struct follower *follower)
{
    for (int polls = 0; poll_or_exit(follower), !follower->first; polls++) {
        if (polls == PATIENCE_SECONDS * POLLS_PER_SECOND) {
            bool waits = isatty(STDOUT_FILENO);
            cli_error("%s is missing, empty or truncated; is it the PMC_OUTPUT of a program with "
                      "PMC_INTERVAL set?%s",
                      follower->path, waits ? " Waiting for a report." : "");
            if (!waits)
                exit(EXIT_TROUBLE);
        }
        sys_sleep_ns(NS_PER_SECOND / POLLS_PER_SECOND);
    }
}

static bool any_is_fresh(const struct follower *follower)
{
    for (const struct followed *followed = follower->first; followed; followed = followed->next)
        if (followed->is_fresh)
            return true;
    return false;
}

static void draw(const struct follower *follower)
{
    static struct destination destination;
    destination_open(&destination, NULL, STDOUT_FILENO);
    if (isatty(STDOUT_FILENO))
        out_text(&destination.out, "\033[H\033[J");
    if (!frame_write(&destination, follower->first) || !destination_close(&destination))
        exit(EXIT_TROUBLE);
}

int command_top(int argc, char **argv)
{
    long frames = parse_options(argc, argv);
    struct follower follower = {.path = argv[optind]};
    wait_for_first_report(&follower);
    for (;;) {
        if (any_is_fresh(&follower)) {
            draw(&follower);
            frames -= frames > 0;
        }
        follower_mark_shown(&follower);
        if (frames == 0 || !follower.first)
            return EXIT_SUCCESS;
        sys_sleep_ns(NS_PER_SECOND / POLLS_PER_SECOND);
        poll_or_exit(&follower);
    }
}
