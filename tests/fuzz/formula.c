#include "support.h"

#include <assert.h>
#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"a", "a-b", "a:u", "p/e=1/"};
    static const double counts[] = {0, 1e300, NAN, 3};
    struct arena arena = fuzz_arena(NULL, 0);
    struct metric metric = {.formula = arena_copy_text(&arena, (const char *)data, size)};
    const char *mistake = metric_compile(&metric, &arena, names, 4);
    assert(!mistake || strncmp(mistake, "column ", strlen("column ")) == 0);
    assert(!isinf(metric_evaluate(&metric, &(struct metric_inputs){counts, 1, 2})));
    for (struct span rest = span_of(metric.formula), name; metric_take_event(&rest, &name);)
        assert(name.length > 0);
    arena_release(&arena);
    return 0;
}
