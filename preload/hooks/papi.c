/* PAPI's high-level calls. Its Fortran ones convert the name and call these. */
#include "base/out.h"
#include "hooks/admit.h"
#include "hooks/named.h"
#include "hooks/replacements.h"

/* From papi.h, which building the library must not need. */
enum { PAPI_OK = 0, PAPI_EINVAL = -1, PAPI_ENOEVNT = -7, PAPI_EMISC = -14 };

static _Thread_local bool is_running;

static int begin_region(const char *name)
{
    is_running = true;
    marker_begin(name);
    return name ? PAPI_OK : PAPI_EINVAL;
}

static int end_region(const char *name)
{
    return marker_end_checked(name) ? PAPI_OK : PAPI_EMISC;
}

/* The first few of each call have a region each, so that memory does not grow with them. */
static void record_reading(struct regions *regions, const struct name *name)
{
    enum { NUMBERED = 9, NAME_SHOWN = 200 };
    struct frame *frame = regions->top;
    while (frame->name != name || frame->kind != FRAME_CALL)
        frame--;
    char text[NAME_SHOWN + sizeof " [later reads]"];
    if (frame->readings < NUMBERED)
        format_into(text, sizeof text, "%.*s [read %d]", NAME_SHOWN, name_text(name),
                    ++frame->readings);
    else
        format_into(text, sizeof text, "%.*s [later reads]", NAME_SHOWN, name_text(name));
    regions_record_so_far(regions, frame, text);
}

static int read_region(const char *text)
{
    struct thread *thread = admit(true);
    if (!thread || !marker_is_open(text))
        return PAPI_EMISC;
    thread_stop(thread, GATE_OWN_WORK);
    thread_enter(thread);
    const struct name *name = marker_find_name(text);
    if (!name->ignored)
        record_reading(&thread->regions, name);
    thread_leave(thread);
    thread_restart(thread, GATE_OWN_WORK);
    return PAPI_OK;
}

static int stop(void)
{
    bool was_running = is_running;
    is_running = false;
    return was_running ? PAPI_OK : PAPI_ENOEVNT;
}

const struct tap papi_replacements[] = {
    REPLACEMENT("PAPI_hl_region_begin", begin_region),
    REPLACEMENT("PAPI_hl_region_end", end_region),
    REPLACEMENT("PAPI_hl_read", read_region),
    REPLACEMENT("PAPI_hl_stop", stop),
    {0},
};
