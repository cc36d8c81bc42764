#include "merge/folding.h"

#include "cli.h"

enum { ROW_LIMIT = 1024 };

struct folded {
    struct report_thread row;
    struct folded *namesake; /* the next one with this name */
    /* Of the first with a name: the one that was used last, and by which report. */
    struct folded *in_use;
    size_t report_number;
};

static bool has_name(const void *folded, const void *name)
{
    return strcmp(((const struct folded *)folded)->row.name, name) == 0;
}

static struct folded *append(struct folding *folding, const char *name)
{
    struct folded *folded = CLI_NEW(folding->arena, struct folded, 1);
    folded->row = (struct report_thread){
        .name = arena_format(folding->arena, "%s", name),
        .counts = CLI_NEW(folding->arena, struct count, folding->event_count),
        .regions.event_count = folding->event_count};
    LIST_APPEND(folding->first, folding->last, &folded->row);
    folding->row_count++;
    return folded;
}

static struct folded *first_named(struct folding *folding, const char *name, bool may_add)
{
    uint64_t hash = hash_text(0, name);
    struct folded *first = table_find(&folding->by_name, hash, has_name, name);
    if (!first && may_add)
        table_add(&folding->by_name, folding->arena, hash, first = append(folding, name));
    return first;
}

static struct folded *row_for(struct folding *folding, const char *name)
{
    bool may_add = folding->row_count < ROW_LIMIT || folding->report_number == 1;
    struct folded *first = first_named(folding, name, may_add);
    if (!first)
        return first_named(folding, "(others)", true);
    if (first->report_number != folding->report_number) {
        first->report_number = folding->report_number;
        return first->in_use = first;
    }
    if (!first->in_use->namesake && may_add)
        first->in_use->namesake = append(folding, name);
    return first->in_use = first->in_use->namesake ?: first->in_use;
}

void folding_next_report(struct folding *folding)
{
    folding->report_number++;
}

void folding_add(struct folding *folding, const char *name, const struct report_thread *row)
{
    struct report_thread *sum = &row_for(folding, name)->row;
    sum->tid = sum->thread_count ? 0 : row->tid;
    sum->thread_count += row->thread_count;
    sum->cpu_ns += row->cpu_ns;
    sum->wall_ns += row->wall_ns;
    if (row->note && !sum->note)
        sum->note = arena_format(folding->arena, "%s", row->note);
    for (size_t i = 0; i < folding->event_count; i++)
        count_add(&sum->counts[i], &row->counts[i]);
    if (folding->borrows_regions)
        sum->regions = row->regions;
    else
        report_tree_add(&sum->regions, folding->arena, &row->regions);
}
