/* Set PMC_CONFIG to a file that may be overwritten. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fopen(getenv("PMC_CONFIG") ?: "", "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    struct arena arena = fuzz_arena(data, size);
    struct settings settings;
    settings_load(&settings, &arena, NULL);
    if (settings.sets || settings.metrics) /* a plan is slow, and event_list.c covers the rest */
        fuzz_plan(&arena, &settings);
    arena_release(&arena);
    return 0;
}
