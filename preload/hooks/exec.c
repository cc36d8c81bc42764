/*
 * Starting programs: a report before an exec, and for all of them the host's own limit on open
 * files and a place in the run.
 */
#include "base/allowance.h"
#include "base/macros.h"
#include "hooks/life.h"
#include "hooks/next.h"
#include "hooks/reporting.h"
#include "hooks/runnable.h"

#include <alloca.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

DEFINE_NEXT(execve)
DEFINE_NEXT(execvpe)
DEFINE_NEXT(execveat)
DEFINE_NEXT(fexecve)

/* The environment, or a copy that has the run's variable: on the stack, as this may follow vfork.
 */
#define IN_RUN(environment)                                                           \
    (run_is_missing_from(&life_run, environment)                                      \
         ? run_add_to(&life_run, environment, alloca(run_size_added_to(environment))) \
         : (environment))

/* Returns whether it has reported. */
static bool attempt_begin(bool may_succeed)
{
    bool reported = may_succeed && reporting_exec();
    allowance_lower();
    return reported;
}

static int attempt_failed(bool reported, int result)
{
    if (reported)
        reporting_exec_failed();
    return result;
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    bool reported = attempt_begin(reporting_is_on() && runnable_at(AT_FDCWD, path, 0));
    return attempt_failed(reported, next_execve()(path, arguments, IN_RUN(environment)));
}

EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    bool reported = attempt_begin(reporting_is_on() && runnable_from_path(name));
    return attempt_failed(reported, next_execvpe()(name, arguments, IN_RUN(environment)));
}

EXPORT int execveat(int folder, const char *path, char *const arguments[],
                    char *const environment[], int flags)
{
    bool reported = attempt_begin(reporting_is_on() && runnable_at(folder, path, flags));
    return attempt_failed(reported,
                          next_execveat()(folder, path, arguments, IN_RUN(environment), flags));
}

EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    bool reported = attempt_begin(reporting_is_on() && runnable_at(fd, "", AT_EMPTY_PATH));
    return attempt_failed(reported, next_fexecve()(fd, arguments, IN_RUN(environment)));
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
EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const environment[])
{
    allowance_lower();
    return NEXT(posix_spawn)(pid, path, actions, attributes, arguments, IN_RUN(environment));
}

EXPORT int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const environment[])
{
    allowance_lower();
    return NEXT(posix_spawnp)(pid, name, actions, attributes, arguments, IN_RUN(environment));
}

EXPORT int system(const char *command)
{
    allowance_lower();
    return NEXT(system)(command);
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    allowance_lower();
    return NEXT(popen)(command, mode);
}
