#include "threads/row_regions.h"

#include "base/warnings.h"
#include "threads/figures.h"

enum { NAMED_IN_WARNINGS = 8 };

/* Not one that a marker was just then pushing, or had recorded already. */
static bool is_open_call(const struct frame *frame)
{
    return frame->name && frame->region && frame->name->open == frame->region &&
           frame->kind != FRAME_PAUSED;
}

/* A copy of the stack's bounds that is safe to walk even if it was taken in mid-change. */
static struct regions steady_view(const struct thread *thread)
{
    struct regions view = thread->regions;
    if (view.top < view.frames || view.top > view.last_frame)
        view.top = view.frames;
    if (regions_any_open(&view) && !is_open_call(view.top) && view.top->kind != FRAME_PAUSED) {
        view.top--;
        view.top_is_fresh = false;
    }
    return view;
}

/* What the thread has counted since its last marker, which it has not charged to any region yet. */
static void find_pending(struct row_maker *maker, const struct thread *thread,
                         const struct regions *view)
{
    int64_t *pending = maker->pending;
    memset(pending, 0, channels.count * sizeof *pending);
    if (!regions_any_open(view) || thread_gate(thread) & GATE_STOPPED)
        return;
    const struct totals *totals = &maker->totals;
    uint64_t now = ticks_now();
    int64_t elapsed = MAX(regions_ticks_since(view, now), 0);
    software_changes_until(&thread->software, pending, totals->values, now);
    pending[CHANNEL_WALL] = elapsed;
    pending[CHANNEL_CPU] = MAX(pending[CHANNEL_CPU] + elapsed, 0);
    for (size_t g = 0; g < channels.plan->group_count; g++)
        pending[channels.first_missed + g] = groups_missed_until(
            &thread->groups, g, totals->times[g], pending[CHANNEL_CPU], &thread->software.rate);
    for (size_t c = channels.first_grouped; c < channels.count; c++)
        pending[c] = (int64_t)(totals->values[c] - thread->groups.at_exit[c]);
}

static void add_values(int64_t *into, const int64_t *from)
{
    for (size_t c = 0; c < channels.count; c++)
        into[c] += from[c];
}

/* By region number. */
struct counterpart {
    struct report_region *finished;
    const struct frame *open_frame;
    uint64_t open_calls;
};

static void note_open_frames(struct counterpart *counterparts, size_t count,
                             const struct regions *view)
{
    for (const struct frame *frame = view->top; frame > view->frames; frame--) {
        const struct region *region = frame->region;
        if (is_open_call(frame) && region->number < count) {
            counterparts[region->number].open_frame = frame;
            counterparts[region->number].open_calls++;
        }
    }
}

static struct region_values gather(struct row_maker *maker, const struct regions *view,
                                   const struct region *region, const struct frame *open_frame)
{
    memset(maker->total, 0, channels.count * sizeof *maker->total);
    memset(maker->self, 0, channels.count * sizeof *maker->self);
    if (open_frame) {
        regions_frame_so_far(view, open_frame, maker->total);
        add_values(maker->total, maker->pending);
    }
    if (region == view->top->region)
        add_values(maker->self, maker->pending);
    region_add_totals_to(region, maker->total);
    region_add_self_to(region, maker->self);
    return (struct region_values){region, maker->total, maker->self};
}

void row_regions_fill(struct report_tree *tree, struct arena *arena, struct row_maker *maker,
                      const struct thread *thread)
{
    struct regions view = steady_view(thread);
    find_pending(maker, thread, &view);
    size_t count = view.newest->number + 1;
    struct counterpart *counterparts = ARENA_NEW(arena, struct counterpart, count);
    if (!counterparts)
        return;
    note_open_frames(counterparts, count, &view);
    double ns_per_tick = ticks_ns_per_tick();
    for (const struct region *region = view.root->next; region && region->number < count;
         region = region->next) {
        struct counterpart *counterpart = &counterparts[region->number];
        struct report_region *finished = counterpart->finished = report_tree_region(
            tree, arena, counterparts[region->parent->number].finished, name_text(region->name));
        if (!finished)
            return;
        struct region_values values = gather(maker, &view, region, counterpart->open_frame);
        finished->calls = region_calls(region) + counterpart->open_calls;
        figures_of_region(&finished->wall, arena, thread, &values, CHANNEL_WALL, ns_per_tick);
        for (size_t i = 0; i < tree->event_count; i++) {
            size_t channel = channels.of_event[i];
            if (counterpart->open_frame && !maker->totals.known[channel])
                finished->events[i].total.enabled_ns = finished->wall.total.enabled_ns;
            else
                figures_of_region(&finished->events[i], arena, thread, &values, channel,
                                  ns_per_tick);
        }
    }
}

static void warn_of_names(const struct regions *regions, warner *warn_of_open)
{
    size_t unmatched = 0, open = 0;
    for (const struct name *name = regions->names.first; name; name = name->next) {
        if (name->was_unmatched && unmatched++ < NAMED_IN_WARNINGS)
            warning_add("unmatched end of region \"%.*s\": it was not open on that thread", 200,
                        name_text(name));
        if (warn_of_open && name->open && open++ < NAMED_IN_WARNINGS)
            warn_of_open("region \"%.*s\" was left open: it is counted up to the end", 200,
                         name_text(name));
    }
    if (unmatched > NAMED_IN_WARNINGS)
        warning_add("more regions had an unmatched end");
    if (warn_of_open && open > NAMED_IN_WARNINGS)
        warn_of_open("more regions were left open");
}

void row_regions_warn(const struct thread *thread, warner *warn_of_open)
{
#define CHARGED_TO_PARENT "; what they counted is in the regions around them and in the totals"
    if (thread->was_interrupted)
        warning_add("markers were ignored in a signal handler that had interrupted the library, or "
                    "after a longjmp out of one");
    if (!thread->has_regions)
        return;
    const struct regions *regions = &thread->regions;
    warn_of_names(regions, warn_of_open);
    if (regions->troubles & TROUBLE_NULL_NAME)
        warning_add("markers with a NULL name were ignored");
    if (regions->troubles & TROUBLE_TOO_MANY)
        warning_add("regions past the limit of %d a thread were ignored" CHARGED_TO_PARENT,
                    REGIONS_LIMIT);
    if (regions->troubles & TROUBLE_TOO_DEEP)
        warning_add(
            "regions past the depth limit of %d (%d with recursion) were ignored" CHARGED_TO_PARENT,
            REGION_DEPTH_LIMIT, OPEN_REGIONS_LIMIT - 1);
    if (regions->names.any_was_cut)
        warning_add("region names were cut to the limit of %d bytes", NAME_LIMIT);
    if (thread->arena.exhausted)
        warning_add(
            "out of memory: some regions are missing or have too few calls in their percentiles");
}
