#include "hooks/functions.h"

#include "functions/functions.h"
#include "hooks/markers.h"
#include "hooks/process.h"

void function_hooks_start(void)
{
    struct region_markers markers = {marker_function_begin, marker_function_end};
    function_probe *probe = functions_start(&process.settings, &process.arena, markers);
    if (probe)
        marker_set_function_probe(probe);
}
