/* Starting programs: a report before an exec, and the host's own limit on open files for all. */
#include "base/allowance.h"
#include "base/out.h"
#include "base/sys.h"
#include "hooks/next.h"
#include "hooks/reporting.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

DEFINE_NEXT(execve)
DEFINE_NEXT(execvpe)
DEFINE_NEXT(execveat)
DEFINE_NEXT(fexecve)

/*
 * Text on standard error cannot be taken back, and shells try each folder of PATH in turn. So an
 * exec that is bound to fail gets no report. In doubt, this says yes.
 */
static bool may_run(int folder, const char *path, int flags)
{
    struct stat file;
    long error = sys_call(SYS_newfstatat, folder, path, &file, flags);
    if (error)
        return error != -ENOENT && error != -ENOTDIR && error != -EACCES && error != -ELOOP &&
               error != -ENAMETOOLONG && error != -EBADF;
    return S_ISREG(file.st_mode) && file.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

static bool may_run_from_path(const char *name)
{
    if (strchr(name, '/'))
        return may_run(AT_FDCWD, name, 0);
    const char *folder = getenv("PATH") ?: "/bin:/usr/bin";
    size_t size = strnlen(folder, PATH_MAX) + strnlen(name, NAME_MAX) + sizeof "./";
    char *path = alloca(size);
    for (;;) {
        int length = (int)strcspn(folder, ":");
        format_into(path, size, "%.*s/%s", length ?: 1, length ? folder : ".", name);
        if (may_run(AT_FDCWD, path, 0))
            return true;
        if (!folder[length])
            return false;
        folder += length + 1;
    }
}

struct attempt {
    bool reported, lowered_limit;
};

static struct attempt attempt_begin(bool may_succeed)
{
    bool reported = may_succeed && reporting_exec();
    return (struct attempt){reported, allowance_lower()};
}

static int attempt_failed(struct attempt attempt, int result)
{
    allowance_raise_again(attempt.lowered_limit);
    if (attempt.reported)
        reporting_exec_failed();
    return result;
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    struct attempt attempt = attempt_begin(reporting_is_on() && may_run(AT_FDCWD, path, 0));
    return attempt_failed(attempt, next_execve()(path, arguments, environment));
}

EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    struct attempt attempt = attempt_begin(reporting_is_on() && may_run_from_path(name));
    return attempt_failed(attempt, next_execvpe()(name, arguments, environment));
}

EXPORT int execveat(int folder, const char *path, char *const arguments[],
                    char *const environment[], int flags)
{
    struct attempt attempt = attempt_begin(reporting_is_on() && may_run(folder, path, flags));
    return attempt_failed(attempt, next_execveat()(folder, path, arguments, environment, flags));
}

EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    struct attempt attempt = attempt_begin(reporting_is_on() && may_run(fd, "", AT_EMPTY_PATH));
    return attempt_failed(attempt, next_fexecve()(fd, arguments, environment));
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

EXPORT int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

/* Gathers the arguments of an execl variant on the stack, as it may be called after vfork. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_environment)                     \
    EXPORT int name(const char *path, const char *first, ...)             \
    {                                                                     \
        va_list rest;                                                     \
        va_start(rest, first);                                            \
        int result = exec_list(exec, path, first, rest, has_environment); \
        va_end(rest);                                                     \
        return result;                                                    \
    }

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)

/* These exec inside libc, in a child that inherits the limit from us. */
#define WITH_HOST_LIMIT(call)             \
    ({                                    \
        bool lowered = allowance_lower(); \
        __auto_type result = call;        \
        allowance_raise_again(lowered);   \
        result;                           \
    })

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const environment[])
{
    return WITH_HOST_LIMIT(
        NEXT(posix_spawn)(pid, path, actions, attributes, arguments, environment));
}

EXPORT int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const environment[])
{
    return WITH_HOST_LIMIT(
        NEXT(posix_spawnp)(pid, name, actions, attributes, arguments, environment));
}

EXPORT int system(const char *command)
{
    return WITH_HOST_LIMIT(NEXT(system)(command));
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    return WITH_HOST_LIMIT(NEXT(popen)(command, mode));
}
