#include "threads/ended.h"

#include "base/warnings.h"
#include "threads/row_regions.h"

enum {
    OWN_ROWS = 4096,
    OWN_ROWS_BYTES = 8 << 20,
    /* A thread that has worked this long is worth a row even after thousands of short ones. */
    BUSY_NS = 100000000,
    FOLDED_NAMES = 256,
};

bool ended_init(struct ended *ended, struct arena *arena)
{
    *ended = (struct ended){.own_rows_end = &ended->own_rows};
    return row_maker_init(&ended->maker, arena);
}

static bool has_name(const void *row, const void *name)
{
    return strcmp(((const struct report_thread *)row)->name, name) == 0;
}

static struct report_thread *find_folded(const struct ended *ended, const char *name)
{
    return table_find(&ended->folded_by_name, hash_text(0, name), has_name, name);
}

static struct report_thread *folded_row(struct ended *ended, const char *name)
{
    if (ended->folded_by_name.count >= FOLDED_NAMES && !find_folded(ended, name))
        name = "(other threads)";
    struct report_thread *row = find_folded(ended, name);
    if (row)
        return row;
    row = row_new(&ended->arena);
    if (!row || !(row->name = arena_copy_text(&ended->arena, name, strlen(name))) ||
        !table_add(&ended->folded_by_name, &ended->arena, hash_text(0, name), row))
        return NULL;
    row->next = ended->folded_rows;
    return ended->folded_rows = row;
}

static bool keep_own_row(struct ended *ended, struct thread *thread)
{
    struct report_thread *row = row_of_thread(&ended->maker, &ended->arena, thread);
    if (!row)
        return false;
    *ended->own_rows_end = row;
    ended->own_rows_end = &row->next;
    ended->own_row_count++;
    return true;
}

static bool fold(struct ended *ended, struct thread *thread)
{
    struct report_thread *row = row_of_thread(&ended->maker, &ended->scratch, thread);
    struct report_thread *folded = row ? folded_row(ended, row->name) : NULL;
    if (folded)
        row_add(folded, &ended->arena, row);
    arena_reuse(&ended->scratch);
    return folded != NULL;
}

static bool has_room(const struct ended *ended, size_t allowances)
{
    /* The first few keep their rows however many regions they have. */
    return ended->own_row_count < allowances * OWN_ROWS &&
           (ended->arena.mapped <= allowances * OWN_ROWS_BYTES ||
            ended->own_row_count < FOLDED_NAMES);
}

void ended_add(struct ended *ended, struct thread *thread, bool is_main)
{
    bool gets_own_row = is_main || has_room(ended, 1) ||
                        (has_room(ended, 2) && counters_cpu_ns(&thread->counters) >= BUSY_NS);
    if (!(gets_own_row ? keep_own_row(ended, thread) : fold(ended, thread)) ||
        ended->arena.exhausted)
        warning_add("out of memory: the counts of some threads are missing");
    row_regions_warn(thread, warning_add);
}

struct report_thread **ended_copy_rows(const struct ended *ended, struct arena *arena,
                                       struct report_thread **end)
{
    for (const struct report_thread *row = ended->own_rows;
         row && (*end = ARENA_NEW(arena, struct report_thread, 1)); row = row->next) {
        **end = *row;
        end = &(*end)->next;
    }
    *end = NULL;
    for (const struct report_thread *row = ended->folded_rows; row && (*end = row_new(arena));
         row = row->next) {
        (*end)->name = row->name;
        row_add(*end, arena, row);
        end = &(*end)->next;
    }
    return end;
}
