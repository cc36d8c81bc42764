#include "top/follow.h"

#include "base/sys.h"
#include "cli.h"
#include "read/parse.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a process of this host can be seen to have gone. */
static bool has_vanished(const struct report_process *process)
{
    char host[HOST_NAME_MAX + 1] = "", path[32], status[4096];
    gethostname(host, sizeof host - 1);
    if (strcmp(host, process->host) != 0)
        return false;
    if (kill(process->pid, 0) != 0 && errno == ESRCH)
        return true;
    /* A zombie's other threads may be running. */
    format_into(path, sizeof path, "/proc/%d/status", process->pid);
    return sys_read_file(path, status, sizeof status) > 0 && strstr(status, "\nState:\tZ") &&
           strstr(status, "\nThreads:\t1\n");
}

/* An image that has called exec stays until its process reports again, or is gone. */
static bool is_over(const struct followed *followed)
{
    const struct report_process *process = &followed->image.process;
    for (const struct followed *later = followed->next; later && process->ended == ENDED_EXEC;
         later = later->next)
        if (later->image.process.pid == process->pid)
            return true;
    return followed->had_vanished || process->ended == ENDED_EXIT || process->ended == ENDED_SIGNAL;
}

static void forget(struct followed **link)
{
    struct followed *followed = *link;
    *link = followed->next;
    free((char *)followed->latest.text);
    free((char *)followed->previous.text);
    arena_release(&followed->arena);
}

static void forget_finished(struct follower *follower, const struct followed *spared)
{
    for (struct followed **link = &follower->first; *link;)
        if (*link != spared && is_over(*link))
            forget(link);
        else
            link = &(*link)->next;
}

/* Takes over the arena, which holds the image's texts. */
static struct followed *followed_for(struct follower *follower, struct arena *arena,
                                     const struct image *image)
{
    struct followed **link = &follower->first;
    while (*link && !image_is_same(&(*link)->image, image))
        link = &(*link)->next;
    if (*link) {
        arena_release(arena);
        return *link;
    }
    *link = CLI_NEW(arena, struct followed, 1);
    **link = (struct followed){.arena = *arena, .image = *image};
    return *link;
}

static bool take_report(void *context, const struct document *document)
{
    struct follower *follower = context;
    struct arena arena = {0};
    struct cursor cursor = {.arena = &arena};
    struct report report = {0};
    parse_identity(&cursor, document, &report);
    if (!document_check(document, &cursor))
        return false;
    struct followed *followed = followed_for(
        follower, &arena, &(struct image){.run = report.run, .process = report.process});
    if (followed->latest.text && report.sequence <= followed->sequence)
        return true;
    free((char *)followed->previous.text);
    followed->previous = followed->latest;
    followed->latest = *document;
    followed->latest.text =
        memcpy(cli_need(malloc(document->size)), document->text, document->size);
    followed->sequence = report.sequence;
    followed->image.process.ended = report.process.ended;
    followed->is_fresh = true;
    /* Of what had finished before we came, only the last is of interest. */
    if (!follower->has_caught_up)
        forget_finished(follower, followed);
    return true;
}

/* A JSON file is replaced by each report, and its inode may be used again. A JSON Lines file grows.
 */
static bool has_only_grown(const struct follower *follower, const struct stat *file)
{
    const struct scan *scan = &follower->scan;
    return file->st_ino == follower->seen.st_ino && file->st_size > follower->seen.st_size &&
           scan->lines <= scan->whole_count + scan->cut_count;
}

bool follower_poll(struct follower *follower)
{
    /* Before reading, so that no report from just before its end is missed. */
    for (struct followed *followed = follower->first; followed; followed = followed->next)
        followed->had_vanished = has_vanished(&followed->image.process);
    struct stat file;
    if (stat(follower->path, &file) != 0) {
        if (errno != ENOENT)
            cli_error("cannot read %s: %s", follower->path, strerror(errno));
        return errno == ENOENT;
    }
    if (!S_ISREG(file.st_mode)) {
        cli_error("%s is not a regular file, so it cannot be followed", follower->path);
        return false;
    }
    if (file.st_ino == follower->seen.st_ino && file.st_size == follower->seen.st_size &&
        memcmp(&file.st_mtim, &follower->seen.st_mtim, sizeof file.st_mtim) == 0)
        return true;
    if (!has_only_grown(follower, &file))
        follower->scan = (struct scan){.is_growing = true};
    follower->seen = file;
    bool is_read = documents_scan(follower->path, &follower->scan, take_report, follower);
    follower->has_caught_up = true;
    return is_read;
}

void follower_mark_shown(struct follower *follower)
{
    for (struct followed *followed = follower->first; followed; followed = followed->next)
        followed->is_fresh = false;
    forget_finished(follower, NULL);
}
