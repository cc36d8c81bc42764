#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = fuzz_arena(data, size);
    fuzz_plan(&arena, &(struct settings){.events = arena_copy_text(&arena, (char *)data, size)});
    arena_release(&arena);
    return 0;
}
