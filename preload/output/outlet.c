#include "output/outlet.h"

#include "base/descriptors.h"
#include "base/out.h"
#include "base/sys.h"

#include <fcntl.h>
#include <sys/stat.h>

static struct descriptor kept;

static bool is_runs(const struct run *run, int fd, const char *path)
{
    struct stat file;
    return sys_call(SYS_newfstatat, fd, path, &file, AT_EMPTY_PATH) == 0 &&
           file.st_dev == run->facts.outlet_device && file.st_ino == run->facts.outlet_inode;
}

void outlet_let_go(void)
{
    int fd = kept.fd;
    if (descriptors_find(fd, fd) >= 0)
        descriptor_close(&kept);
}

void outlet_restart_in_child(void)
{
    kept.fd = 0;
}

/* The very same open file, position included. Works for sockets too, but needs ptrace's rights. */
static int borrow(int pid, int number)
{
    int owner = sys_call(SYS_pidfd_open, pid, 0);
    if (owner < 0)
        return owner;
    int fd = sys_call(SYS_pidfd_getfd, owner, number, 0);
    sys_call(SYS_close, owner);
    return fd;
}

static int reach_through(const struct run *run, int pid, int number)
{
    char path[64];
    format_into(path, sizeof path, "/proc/%d/fd/%d", pid, number);
    if (!is_runs(run, AT_FDCWD, path))
        return -1;
    int fd = borrow(pid, number);
    if (fd < 0)
        fd = sys_call(SYS_openat, AT_FDCWD, path,
                      O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || is_runs(run, fd, ""))
        return MAX(fd, -1);
    sys_call(SYS_close, fd);
    return -1;
}

/* After `exec app 2>/dev/null` only our parent can still have what the first image started with. */
static void keep_as_owner(struct run *run, int number)
{
    bool was_replaced = run->facts.outlet_pid == run->facts.leader_pid && !is_runs(run, number, "");
    int original = was_replaced ? reach_through(run, sys_call(SYS_getppid), number) : -1;
    int fd = original < 0 ? number : original;
    struct stat file = {0};
    sys_call(SYS_fstat, fd, &file);
    descriptor_copy(&kept, fd);
    if (original >= 0)
        sys_call(SYS_close, original);
    run->facts.outlet_device = file.st_dev;
    run->facts.outlet_inode = file.st_ino;
    run->facts.outlet_pid = sys_call(SYS_getpid);
    run->facts.outlet_fd = kept.fd ?: number;
}

void outlet_keep(struct run *run)
{
    int number = (int)run->facts.outlet_number;
    if (run->owns_outlet)
        keep_as_owner(run, number);
    else if (is_runs(run, number, ""))
        descriptor_copy(&kept, number);
}

int outlet_reach(const struct run *run, bool *is_new)
{
    int number = (int)run->facts.outlet_number, owner = (int)run->facts.outlet_pid;
    int fd = descriptor_checked(&kept);
    if (fd < 0 && is_runs(run, number, ""))
        fd = number;
    *is_new = fd < 0;
    if (fd < 0)
        fd = reach_through(run, owner, (int)run->facts.outlet_fd);
    return fd < 0 ? reach_through(run, owner, number) : fd;
}
