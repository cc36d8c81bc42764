/* PAPI's high-level calls. Its Fortran ones convert the name and call these. */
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

/* PAPI would keep each reading for its report. Ours has no place that grows with calls. */
static int read_region(const char *name)
{
    return marker_is_open(name) ? PAPI_OK : PAPI_EMISC;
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
