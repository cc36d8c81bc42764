#include "support.h"

#include "base/warnings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct arena_chunk {
    _Alignas(16) struct arena_chunk *previous;
};

static size_t pieces_left;

struct arena fuzz_arena(const uint8_t *data, size_t size)
{
    pieces_left = size && data[size - 1] >= 0x80 ? 2 * (data[size - 1] - 0x80U) : SIZE_MAX;
    warnings_truncate(0);
    return (struct arena){0};
}

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = pieces_left ? calloc(1, sizeof *chunk + size) : NULL;
    if (!chunk) {
        arena->exhausted = true;
        return NULL;
    }
    pieces_left--;
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk + 1;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_release(struct arena *arena)
{
    for (struct arena_chunk *chunk; (chunk = arena->chunks); free(chunk))
        arena->chunks = chunk->previous;
}

static size_t times_grouped(const struct plan *plan, size_t event)
{
    size_t times = 0;
    for (size_t g = 0; g < plan->group_count; g++)
        for (size_t m = 0; m < plan->groups[g].member_count; m++)
            times += plan->groups[g].members[m] == event;
    return times;
}

void fuzz_plan(struct arena *arena, const struct settings *settings)
{
    struct plan plan;
    plan_build(&plan, arena, settings);
    plan_close_probes(&plan);
    for (size_t i = 0; i < plan.event_count; i++) {
        assert(times_grouped(&plan, i) == (plan.events[i].kind == EVENT_GROUPED));
        assert(plan.events[i].label.name[0] && plan.events[i].label.description[0]);
        for (size_t j = 0; j < i; j++)
            assert(strcmp(plan.events[i].label.name, plan.events[j].label.name) != 0);
    }
    for (const struct dropped *dropped = plan.dropped; dropped; dropped = dropped->next)
        assert(dropped->name && dropped->reason[0]);
}
