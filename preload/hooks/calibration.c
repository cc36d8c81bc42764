#include "hooks/calibration.h"

#include "hooks/exports.h"
#include "hooks/markers.h"
#include "threads/meter.h"
#include "threads/registry.h"

enum { CALLS = 8, TIMED_BATCHES = 4, TIMED_CALLS = 8 };

static void (*_Atomic function_probe)(void);

void marker_set_function_probe(void (*probe)(void))
{
    function_probe = probe;
}

/*
 * The cheapest calls that a program can make, so that we never take out more than it ran: one
 * instruction for the name and one for the call.
 */
static NOINLINE void run_empty_pair(void)
{
    void (*begin)(const char *) = marker_begin, (*end)(const char *) = marker_end;
    const char *name = "empty";
    __asm__("" : "+r"(begin), "+r"(end), "+r"(name));
    begin(name);
    end(name);
    COMPILER_BARRIER(); /* no tail call, which would restore registers first */
}

static NOINLINE void run_nested_pairs(void)
{
    void (*begin)(const char *) = marker_begin, (*end)(const char *) = marker_end;
    const char *outer = "outer", *inner = "inner";
    __asm__("" : "+r"(begin), "+r"(end), "+r"(outer), "+r"(inner));
    begin(outer);
    begin(inner);
    end(inner);
    end(outer);
    COMPILER_BARRIER();
}

static NOINLINE void run_pair_around_function(void)
{
    void (*begin)(const char *) = marker_begin, (*end)(const char *) = marker_end,
                             (*probe)(void) = function_probe;
    const char *name = "caller";
    __asm__("" : "+r"(begin), "+r"(end), "+r"(name), "+r"(probe));
    begin(name);
    probe();
    end(name);
    COMPILER_BARRIER();
}

static NOINLINE void run_pair_around_read(void)
{
    void (*begin)(const char *) = marker_begin, (*end)(const char *) = marker_end;
    int (*read)(uint64_t *, int) = pmcinject_read;
    const char *name = "reader";
    __asm__("" : "+r"(begin), "+r"(end), "+r"(name), "+r"(read));
    begin(name);
    read(NULL, 0);
    end(name);
    COMPILER_BARRIER();
}

static NOINLINE void run_pair_around_own_work(void)
{
    struct thread *thread = this_thread;
    marker_begin("worker");
    thread_stop(thread, GATE_OWN_WORK);
    thread_restart(thread, GATE_OWN_WORK);
    marker_end("worker");
    COMPILER_BARRIER();
}

/*
 * Whatever the least call of `run`'s outermost region still counts is added to the cost of `entry`.
 * `regions` remembers that region for the next time.
 */
static void calibrate(struct thread *thread, enum marker_entry entry, void (*run)(void),
                      struct region *regions[MARKER_ENTRIES])
{
    const struct region *newest = thread->regions.newest;
    if (regions[entry])
        region_clear(regions[entry]);
    for (int i = 0; i < CALLS; i++)
        run();
    struct region *region = regions[entry] = regions[entry] ?: newest->next;
    for (size_t c = channels.first_grouped; region && c < channels.count; c++) {
        struct region_channel *channel = &region->channels[c];
        region_settle_repeats(channel, &thread->arena);
        if (channel->tally.samples)
            thread->own_cost[entry][c] += (int64_t)channel->tally.min;
    }
}

/* A begin's cost is what a child adds to its parent, an end's what a region counts of itself. */
static void calibrate_running_groups(struct thread *thread, struct region *regions[MARKER_ENTRIES])
{
    calibrate(thread, SOURCE_END, run_empty_pair, regions);
    calibrate(thread, SOURCE_BEGIN, run_nested_pairs, regions);
    calibrate(thread, LIVE_READ, run_pair_around_read, regions);
    calibrate(thread, OTHER_ENTRY, run_pair_around_own_work, regions);
    if (function_probe) {
        calibrate(thread, FUNCTION_END, function_probe, regions);
        calibrate(thread, FUNCTION_BEGIN, run_pair_around_function, regions);
    }
}

static void switch_all(struct thread *thread, bool on)
{
    for (size_t g = 0; g < channels.plan->group_count; g++)
        groups_switch(&thread->groups, g, on);
}

/* Groups that take turns would mostly be off the counters, so each has them alone for a moment. */
static void calibrate_groups(struct thread *thread)
{
    struct region *regions[MARKER_ENTRIES] = {0};
    if (channels.plan->group_count == 1) {
        calibrate_running_groups(thread, regions);
        return;
    }
    switch_all(thread, false);
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        groups_switch(&thread->groups, g, true);
        calibrate_running_groups(thread, regions);
        groups_switch(&thread->groups, g, false);
    }
    switch_all(thread, true);
}

static double time_pair(void)
{
    uint64_t quickest = UINT64_MAX;
    for (int batch = 0; batch < TIMED_BATCHES; batch++) {
        uint64_t before = ticks_now();
        for (int i = 0; i < TIMED_CALLS; i++)
            run_empty_pair();
        uint64_t took = ticks_now() - before;
        quickest = MIN(quickest, took);
    }
    return (double)quickest * ticks_ns_per_tick() / TIMED_CALLS;
}

static const char *read_path(const struct thread *thread)
{
    if (meter_has_groups())
        return groups_read_path(&thread->groups);
    if (!channels.plan->event_count)
        return "clock only";
    if (thread->software.tripwire.is_mapped)
        return "no system call";
    return thread->counters.software_is_open ? "read()" : "rusage";
}

static void state_cost(struct thread *thread)
{
    struct marker_cost cost = {.read_path = read_path(thread), .pair_ns = time_pair()};
    struct registry *registry = registry_of_process();
    lock_acquire(&registry->lock);
    uint64_t *subtracted = meter_has_groups()
                               ? ARENA_NEW(&registry->arena, uint64_t, channels.plan->event_count)
                               : NULL;
    for (size_t i = 0; subtracted && i < channels.plan->event_count; i++)
        subtracted[i] = thread->own_cost[SOURCE_END][channels.of_event[i]];
    cost.subtracted = subtracted;
    registry->marker_cost = cost;
    lock_release(&registry->lock);
}

void calibration_run(struct thread *thread, bool for_report)
{
    if (!meter_has_groups() && !for_report)
        return;
    struct regions untouched = thread->regions;
    if (regions_init(&thread->regions, &thread->arena)) {
        if (meter_has_groups())
            calibrate_groups(thread);
        if (for_report)
            state_cost(thread);
    }
    thread->regions = untouched;
}
