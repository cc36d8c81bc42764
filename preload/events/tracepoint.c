#include "events/tracepoint.h"

#include "base/out.h"
#include "base/sys.h"
#include "events/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#define TRACEFS "/sys/kernel/tracing"
#define UNREADABLE "this user cannot read " TRACEFS "; run as root, or mount it with gid= and mode="

/* The folder of events, or NULL with the first place's error. */
static const char *events_folder(long *error)
{
    static const char places[][40] = {TRACEFS "/events", "/sys/kernel/debug/tracing/events"};
    for (size_t i = 0; i < LENGTH_OF(places); i++) {
        long result = sys_call(SYS_faccessat, AT_FDCWD, places[i], R_OK | X_OK);
        if (result == 0)
            return places[i];
        *error = i == 0 ? result : *error;
    }
    return NULL;
}

const char *tracepoint_obstacle(void)
{
    long error;
    if (events_folder(&error))
        return NULL;
    return error == -ENOENT ? "tracefs is not mounted; try `sudo mount -t tracefs nodev " TRACEFS
                              "`"
                            : UNREADABLE;
}

bool tracepoint_resolve(struct candidate *candidate)
{
    char path[PATH_SIZE];
    long error;
    uint64_t id = 0;
    const char *folder = events_folder(&error);
    if (!folder)
        return false;
    struct span event = span_of(candidate->base), system = span_take(&event, ":");
    format_into(path, sizeof path, "%s/%.*s/%s/id", folder, SPAN_ARGUMENTS(system), event.start);
    error = file_read_number(path, &id);
    if (error == -EACCES)
        candidate->problem = UNREADABLE;
    else if (error)
        return false;
    candidate->event.attr[0].type = PERF_TYPE_TRACEPOINT;
    candidate->event.attr[0].config = id;
    candidate->event.label.description = "Hits of a tracepoint";
    /* Only these are recorded with the user's registers, and so pass exclude_kernel. */
    candidate->is_kernel_only = !span_is(system, "syscalls");
    return true;
}

struct walk {
    const char *folder, *system;
    char system_pattern[PATH_SIZE];
    const char *event_pattern;
    void (*visit)(void *context, const char *name);
    void *context;
};

static void walk_event(void *context, const char *event)
{
    struct walk *walk = context;
    char name[PATH_SIZE];
    bool is_control_file = strcmp(event, "enable") == 0 || strcmp(event, "filter") == 0;
    if (!is_control_file && fnmatch(walk->event_pattern, event, 0) == 0)
        walk->visit(walk->context, format_into(name, sizeof name, "%s:%s", walk->system, event));
}

static void walk_system(void *context, const char *system)
{
    struct walk *walk = context;
    char path[PATH_SIZE];
    walk->system = system;
    /* The ftrace folder holds the tracer's own record formats. */
    if (strcmp(system, "ftrace") != 0 && fnmatch(walk->system_pattern, system, 0) == 0)
        folder_visit(format_into(path, sizeof path, "%s/%s", walk->folder, system), walk_event,
                     walk);
}

void tracepoint_visit(const char *pattern, void (*visit)(void *context, const char *name),
                      void *context)
{
    long error;
    struct span event = span_of(pattern), system = span_take(&event, ":");
    struct walk walk = {.folder = events_folder(&error),
                        .event_pattern = event.start,
                        .visit = visit,
                        .context = context};
    format_into(walk.system_pattern, PATH_SIZE, "%.*s", SPAN_ARGUMENTS(system));
    if (walk.folder)
        folder_visit(walk.folder, walk_system, &walk);
}
