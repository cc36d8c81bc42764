#include "threads/fork_regions.h"

#include "threads/thread.h"
#include "threads/threads.h"

static _Thread_local struct notes {
    struct arena arena;
    size_t count;
    const char *names[];
} * notes;

void fork_regions_release(void)
{
    if (notes)
        arena_release(&notes->arena);
    notes = NULL;
}

void threads_before_fork(void)
{
    fork_regions_release();
    const struct regions *regions = &this_thread->regions;
    if (!this_thread->has_regions || !regions_any_open(regions))
        return;
    size_t open = regions->top - regions->frames;
    struct arena arena = {0};
    notes = arena_alloc(&arena, sizeof *notes + open * sizeof *notes->names);
    if (!notes)
        return;
    for (size_t i = 0; i < open; i++) {
        const char *name = name_text(regions->frames[i + 1].name);
        notes->names[i] = arena_copy_text(&arena, name, strlen(name));
    }
    *notes = (struct notes){arena, open};
}

void fork_regions_reopen(void (*reopen)(const char *name))
{
    for (size_t i = 0; notes && i < notes->count; i++)
        reopen(notes->names[i]);
}
