#include "hooks/life.h"

#include "hooks/exit.h"
#include "hooks/fork.h"
#include "hooks/interval.h"
#include "hooks/process.h"
#include "hooks/reporting.h"
#include "hooks/signals.h"
#include "output/outlet.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/auxv.h>

/* Where the kernel left argc, followed by argv. Start-up may come before any constructor. */
extern long *__libc_stack_end;

struct run life_run;

/* A script goes by its own name as well as by its interpreter's. */
static bool is_program(const char *glob)
{
    const char *file = (const char *)getauxval(AT_EXECFN) ?: "";
    return fnmatch(glob, program_invocation_short_name, 0) == 0 ||
           fnmatch(glob, basename(file), 0) == 0;
}

bool life_is_measured(void)
{
    run_join(&life_run, &process.arena, process.settings.output);
    outlet_keep(&life_run);
    run_publish(&life_run, &process.arena);
    fork_watch();
    for (const char **glob = process.settings.only; glob && *glob; glob++)
        if (is_program(*glob))
            return true;
    return !process.settings.only;
}

/* A copy, because programs reorder their arguments and write titles over them. */
static const char *const *copy_command(struct arena *arena)
{
    static const char *const unknown[] = {NULL};
    long count = __libc_stack_end[0];
    char **arguments = (char **)&__libc_stack_end[1];
    const char **command = ARENA_NEW(arena, const char *, count + 1);
    for (long i = 0; command && i < count && arguments[i]; i++)
        command[i] = arena_copy_text(arena, arguments[i], strlen(arguments[i]));
    return command ?: unknown;
}

void life_start(void)
{
    reporting_start(&life_run, copy_command(&process.arena));
    exit_watch();
    signals_watch();
    interval_start();
}
