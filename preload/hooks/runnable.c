#include "hooks/runnable.h"

#include "base/out.h"
#include "base/sys.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* As much of a file as the kernel looks at. */
enum { HEAD_SIZE = 256 };

static bool may_execute(int folder, const char *path, int flags)
{
    struct stat file;
    long error = sys_call(SYS_newfstatat, folder, path, &file, flags);
    if (error)
        return error != -ENOENT && error != -ENOTDIR && error != -EACCES && error != -ELOOP &&
               error != -ENAMETOOLONG && error != -EBADF;
    return S_ISREG(file.st_mode) && file.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH) &&
           sys_call(SYS_faccessat2, folder, path, X_OK, flags | AT_EACCESS) != -EACCES;
}

/* Returns the length, or -errno. */
static long read_head(int folder, const char *path, char *head)
{
    int fd = *path ? sys_call(SYS_openat, folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : folder;
    long length = sys_call(SYS_pread64, fd, head, HEAD_SIZE, 0);
    if (*path)
        sys_call(SYS_close, fd);
    return length;
}

static bool may_run(int folder, const char *path, int flags, bool shell_steps_in)
{
    if (!may_execute(folder, path, flags))
        return false;
    char head[HEAD_SIZE + 1] = "";
    long length = read_head(folder, path, head);
    if (strncmp(head, "#!", 2) != 0) /* the kernel may know any binary format, but no plain text */
        return shell_steps_in || length < 0 || memchr(head, '\0', length);
    char *interpreter = head + 2 + strspn(head + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return *interpreter ? may_execute(AT_FDCWD, interpreter, 0) : shell_steps_in;
}

bool runnable_at(int folder, const char *path, int flags)
{
    return may_run(folder, path, flags, false);
}

bool runnable_from_path(const char *name)
{
    if (strchr(name, '/'))
        return may_run(AT_FDCWD, name, 0, true);
    const char *folder = getenv("PATH") ?: "/bin:/usr/bin";
    size_t size = strnlen(folder, PATH_MAX) + strnlen(name, NAME_MAX) + sizeof "./";
    char *path = alloca(size);
    for (;;) {
        int length = (int)strcspn(folder, ":");
        format_into(path, size, "%.*s/%s", length ?: 1, length ? folder : ".", name);
        if (may_run(AT_FDCWD, path, 0, true))
            return true;
        if (!folder[length])
            return false;
        folder += length + 1;
    }
}
