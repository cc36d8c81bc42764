#include "output/output.h"

#include "base/descriptors.h"
#include "base/sys.h"
#include "output/file.h"
#include "output/names.h"
#include "output/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

/* The file with this image's latest report, which its next one replaces. */
static struct {
    bool exists, is_exec, replaced_earlier;
    char path[PATH_MAX];
} own;

static void to_outlet(const struct delivery *delivery, const struct run *run)
{
    bool is_new;
    int fd = outlet_reach(run, &is_new);
    if (fd < 0)
        return;
    stream_append(fd, delivery);
    if (is_new)
        sys_call(SYS_close, fd);
}

static bool is_leaders_to_replace(const char *path, const struct run *run)
{
    struct stat file;
    if (!run->is_leader || run->facts.leader_is_first)
        return run->is_leader;
    return sys_call(SYS_newfstatat, AT_FDCWD, path, &file, 0) == 0 &&
           file.st_mtim.tv_sec * NS_PER_SECOND + file.st_mtim.tv_nsec < run->facts.started_ns;
}

static int to_own_file(const char **path, const struct delivery *delivery, const struct run *run)
{
    bool is_exec = delivery->report->process.ended == ENDED_EXEC;
    if (own.exists && own.is_exec == is_exec)
        return file_replace(*path = own.path, delivery);
    int error = !is_exec && is_leaders_to_replace(*path, run) ? file_replace(*path, delivery)
                                                              : file_create(path, delivery);
    if (error)
        return error;
    if (own.exists)
        sys_call(SYS_unlinkat, AT_FDCWD, own.path, 0);
    own.replaced_earlier = own.exists;
    own.exists = true;
    own.is_exec = is_exec;
    format_into(own.path, sizeof own.path, "%s", *path);
    return 0;
}

/* Sets `*path` to the name that it used. */
static int to_file(const char **path, const char *pattern, const struct delivery *delivery,
                   const struct run *run)
{
    const struct report_process *process = &delivery->report->process;
    *path = name_expand(delivery->scratch, pattern, run, process);
    if (delivery->scratch->exhausted)
        return -ENOMEM;
    if (name_as_descriptor(pattern) >= 0) /* or it would be the outlet */
        return -EBADF;
    struct stat file;
    if (sys_call(SYS_newfstatat, AT_FDCWD, *path, &file, 0) == 0 && !S_ISREG(file.st_mode))
        return file_write_special(*path, delivery);
    if (delivery->format == FORMAT_JSONL)
        return file_append_line(*path, delivery);
    *path = name_for_report(delivery->scratch, pattern, *path, process);
    return to_own_file(path, delivery, run);
}

void output_deliver(const struct report *report, struct arena *scratch,
                    const struct settings *settings, const struct run *run)
{
    struct delivery delivery = {.report = report, .format = settings->format, .scratch = scratch};
    if (settings->output && name_as_descriptor(settings->output) != (int)run->facts.outlet_number) {
        const char *path;
        int error = to_file(&path, settings->output, &delivery, run);
        if (error == -EMFILE && report->process.ended != ENDED_RUNNING &&
            descriptors_sacrifice_one())
            error = to_file(&path, settings->output, &delivery, run);
        if (!error)
            return;
        delivery.preface = arena_format(scratch,
                                        "pmcinject: cannot write %s: %s. Set PMC_OUTPUT to a file "
                                        "that can be written. The report follows here.\n",
                                        path, sys_error_text(error));
    }
    to_outlet(&delivery, run);
}

bool output_withdraw_exec(void)
{
    if (!own.exists || !own.is_exec)
        return false;
    sys_call(SYS_unlinkat, AT_FDCWD, own.path, 0);
    own.exists = false;
    return own.replaced_earlier;
}

void output_restart_in_child(void)
{
    own.exists = false;
}
