/* LIKWID's marker calls, for C and Fortran. Like LIKWID, they return -EFAULT for any mistake. */
#include "hooks/exports.h"
#include "hooks/named.h"
#include "hooks/replacements.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { FORTRAN_NAME_SIZE = 256 }; /* LIKWID itself keeps 100 bytes */

static void initialise(void)
{
    pmcinject_warm_up();
}

/* All events are counted all the time, and the report comes at exit. */
static void do_nothing(void)
{
}

static int register_region(const char *name)
{
    initialise();
    return name ? 0 : -EFAULT;
}

static int start_region(const char *name)
{
    marker_begin(name);
    return name ? 0 : -EFAULT;
}

static int stop_region(const char *name)
{
    return marker_end_checked(name) ? 0 : -EFAULT;
}

static int reset_region(const char *name)
{
    const struct name *known = marker_find_name(name);
    if (!known || !known->regions || marker_is_open(name))
        return -EFAULT;
    pmcinject_region_reset(name);
    return 0;
}

/* The caller's array holds the integers first: both types have the same size. */
static int get_counts(const char *name, double *counts, int capacity)
{
    int count = MIN(capacity, pmcinject_event_count());
    memset(counts, 0, count * sizeof *counts);
    pmcinject_region_counts(name, (uint64_t *)counts, NULL, count);
    for (int i = 0; i < count; i++) {
        uint64_t value;
        memcpy(&value, &counts[i], sizeof value);
        counts[i] = value == PMC_UNKNOWN ? NAN : (double)value;
    }
    return count;
}

static void get_region(const char *name, int *event_count, double *counts, double *seconds,
                       int *calls)
{
    struct pmc_result result = {0};
    pmcinject_region_result(name, &result);
    if (calls)
        *calls = (int)MIN(result.calls, (uint64_t)INT32_MAX);
    if (seconds)
        *seconds = (double)result.total.wall_ns / NS_PER_SECOND;
    if (event_count && counts && *event_count > 0)
        *event_count = get_counts(name, counts, *event_count);
}

/* LIKWID's own conversion leaves a name that is padded with blanks without a terminator. */
static const char *from_fortran(char name[FORTRAN_NAME_SIZE], const char *text, int length)
{
    length = MAX(MIN(length, FORTRAN_NAME_SIZE - 1), 0);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    name[length] = '\0';
    return memcpy(name, text, length);
}

static void start_fortran_region(const char *text, int length)
{
    char name[FORTRAN_NAME_SIZE];
    marker_begin(from_fortran(name, text, length));
}

static void stop_fortran_region(const char *text, int length)
{
    char name[FORTRAN_NAME_SIZE];
    marker_end(from_fortran(name, text, length));
}

static void reset_fortran_region(const char *text, int length)
{
    char name[FORTRAN_NAME_SIZE];
    reset_region(from_fortran(name, text, length));
}

static void get_fortran_region(const char *text, int *event_count, double *counts, double *seconds,
                               int *calls, int length)
{
    char name[FORTRAN_NAME_SIZE];
    get_region(from_fortran(name, text, length), event_count, counts, seconds, calls);
}

/* The other Fortran calls only pass on to C ones. */
const struct tap likwid_replacements[] = {
    REPLACEMENT("likwid_markerInit", initialise),
    REPLACEMENT("likwid_markerThreadInit", initialise),
    REPLACEMENT("likwid_markerNextGroup", do_nothing),
    REPLACEMENT("likwid_markerClose", do_nothing),
    REPLACEMENT("likwid_markerRegisterRegion", register_region),
    REPLACEMENT("likwid_markerStartRegion", start_region),
    REPLACEMENT("likwid_markerStopRegion", stop_region),
    REPLACEMENT("likwid_markerResetRegion", reset_region),
    REPLACEMENT("likwid_markerGetRegion", get_region),
    REPLACEMENT("likwid_markerstartregion_", start_fortran_region),
    REPLACEMENT("likwid_markerstopregion_", stop_fortran_region),
    REPLACEMENT("likwid_markerresetregion_", reset_fortran_region),
    REPLACEMENT("likwid_markergetregion_", get_fortran_region),
    {0},
};
