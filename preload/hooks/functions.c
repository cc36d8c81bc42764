#include "hooks/functions.h"

#include "functions/functions.h"
#include "hooks/markers.h"
#include "hooks/process.h"
#include "hooks/replacements.h"

void function_hooks_start(void)
{
    static struct taps papi = {.name = "papi", .list = papi_replacements};
    static struct taps likwid = {.name = "likwid", .list = likwid_replacements};
    if (process.settings.markers & MARKERS_PAPI)
        functions_want(&papi);
    if (process.settings.markers & MARKERS_LIKWID)
        functions_want(&likwid);
    struct region_markers markers = {marker_function_begin, marker_function_end};
    function_probe *probe = functions_start(&process.settings, &process.arena, markers);
    if (probe)
        marker_set_function_probe(probe);
}
