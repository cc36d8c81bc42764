#include "output/file.h"

#include "base/sys.h"
#include "output/names.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

typedef int file_writer(int fd, const struct delivery *delivery);

static int open_and_write(const char *path, int flags, file_writer *writer,
                          const struct delivery *delivery)
{
    int fd = sys_call(SYS_openat, AT_FDCWD, path, flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fd;
    int error = writer(fd, delivery);
    int late_error = sys_call(SYS_close, fd); /* NFS reports a full disk here */
    return error ?: late_error;
}

/* The kernel's own stamp is too coarse to tell this run's files from those of the run before. */
static int write_and_stamp(int fd, const struct delivery *delivery)
{
    int error = stream_write(fd, delivery);
    uint64_t now = sys_clock_ns(CLOCK_REALTIME);
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {now / NS_PER_SECOND, now % NS_PER_SECOND}};
    sys_call(SYS_utimensat, fd, NULL, times, 0);
    return error;
}

static const char *beside(struct arena *arena, const char *path, const char *name)
{
    return arena_format(arena, "%.*s%s", (int)(basename(path) - path), path, name);
}

/* A hidden name in the same folder, which no pattern for reports matches. */
static const char *draft_name(const char *path, const struct delivery *delivery)
{
    char name[64];
    format_into(name, sizeof name, ".pmcinject-%d-%lx.tmp", delivery->report->process.pid,
                sys_clock_ns(CLOCK_REALTIME));
    return beside(delivery->scratch, path, name);
}

static int write_draft(const char *draft, const struct delivery *delivery)
{
    if (delivery->scratch->exhausted) /* the names cannot be trusted */
        return -ENOMEM;
    return open_and_write(draft, O_WRONLY | O_CREAT | O_EXCL, write_and_stamp, delivery);
}

static const char *follow_links(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    for (int i = 0; i < MAX_LINKS; i++) {
        long length = sys_call(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
        if (length <= 0)
            break;
        target[length] = '\0';
        path = beside(arena, target[0] == '/' ? "" : path, target);
    }
    return path;
}

int file_replace(const char *path, const struct delivery *delivery)
{
    struct stat old;
    bool exists = sys_call(SYS_newfstatat, AT_FDCWD, path, &old, 0) == 0;
    if (exists && sys_call(SYS_faccessat, AT_FDCWD, path, W_OK) == -EACCES)
        return -EACCES;
    path = follow_links(delivery->scratch, path);
    const char *draft = draft_name(path, delivery);
    int error = write_draft(draft, delivery);
    if (!error && exists)
        sys_call(SYS_fchmodat, AT_FDCWD, draft, old.st_mode & ACCESSPERMS);
    error = error ?: sys_call(SYS_renameat, AT_FDCWD, draft, AT_FDCWD, path);
    if (error)
        sys_call(SYS_unlinkat, AT_FDCWD, draft, 0);
    /* The file may be ours to write although its folder is not, or it may be a mount point. */
    if (exists && (error == -EACCES || error == -EPERM || error == -EROFS || error == -EBUSY))
        return open_and_write(path, O_WRONLY | O_TRUNC, write_and_stamp, delivery);
    return error;
}

static int rename_unless_taken(const char *draft, const char *path)
{
    int error = sys_call(SYS_renameat2, AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE);
    if (error == -EINVAL) /* NFS and Lustre lack the flag */
        error = sys_call(SYS_linkat, AT_FDCWD, draft, AT_FDCWD, path, 0);
    return error;
}

int file_create(const char **path, const struct delivery *delivery)
{
    const char *wanted = *path, *draft = draft_name(wanted, delivery);
    int error = write_draft(draft, delivery) ?: rename_unless_taken(draft, wanted);
    for (unsigned number = 2; error == -EEXIST && !delivery->scratch->exhausted; number++) {
        char label[16];
        format_into(label, sizeof label, "-%u", number);
        *path = name_with_label(delivery->scratch, wanted, label);
        error = rename_unless_taken(draft, *path);
    }
    sys_call(SYS_unlinkat, AT_FDCWD, draft, 0);
    return error;
}

int file_append_line(const char *path, const struct delivery *delivery)
{
    return open_and_write(path, O_RDWR | O_CREAT | O_APPEND, stream_append_line, delivery);
}

int file_write_special(const char *path, const struct delivery *delivery)
{
    return open_and_write(path, O_WRONLY | O_APPEND, stream_append, delivery);
}
