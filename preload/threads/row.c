#include "threads/row.h"

#include "threads/figures.h"
#include "threads/row_regions.h"

#include <sys/prctl.h>

enum { THREAD_NAME_SIZE = 16 };

bool row_maker_init(struct row_maker *maker, struct arena *arena)
{
    *maker = (struct row_maker){
        .pending = ARENA_NEW(arena, int64_t, channels.count),
        .total = ARENA_NEW(arena, int64_t, channels.count),
        .self = ARENA_NEW(arena, int64_t, channels.count),
    };
    return totals_init(&maker->totals, arena);
}

struct report_thread *row_new(struct arena *arena)
{
    struct report_thread *row = ARENA_NEW(arena, struct report_thread, 1);
    if (!row || !(row->counts = ARENA_NEW(arena, struct count, channels.plan->event_count)))
        return NULL;
    row->regions.event_count = channels.plan->event_count;
    return row;
}

static const char *thread_name(struct arena *arena, pid_t tid, bool is_self)
{
    char name[THREAD_NAME_SIZE + 1] = "", path[48];
    if (is_self)
        sys_call(SYS_prctl, PR_GET_NAME, name);
    else
        sys_read_file(format_into(path, sizeof path, "/proc/self/task/%d/comm", tid), name,
                      sizeof name);
    return arena_copy_text(arena, name, strlen(name)) ?: "";
}

static struct report_thread *row_of_counters(struct row_maker *maker, struct arena *arena,
                                             struct thread *thread, bool is_self)
{
    if (!is_self && !maker->proc_buffer)
        maker->proc_buffer = arena_alloc(arena, ACCOUNTING_BUFFER_SIZE);
    struct report_thread *row = row_new(arena);
    if (!row || (!is_self && !maker->proc_buffer))
        return NULL;
    totals_read(&maker->totals, &thread->counters, is_self ? NULL : maker->proc_buffer);
    for (size_t i = 0; i < channels.plan->event_count; i++)
        row->counts[i] = figures_of_totals(thread, &maker->totals, channels.of_event[i]);
    row->tid = thread->counters.tid;
    row->thread_count = 1;
    row->cpu_ns = maker->totals.cpu_ns;
    /* The counters start a moment before the wall clock does. */
    uint64_t wall_ns = sys_clock_ns(CLOCK_MONOTONIC_RAW) - thread->started_ns;
    row->wall_ns = MAX(wall_ns, maker->totals.values[CHANNEL_CPU]);
    row->note = counters_note(&thread->counters);
    return row;
}

struct report_thread *row_of_thread(struct row_maker *maker, struct arena *arena,
                                    struct thread *thread)
{
    bool is_self = thread == this_thread;
    struct report_thread *row = row_of_counters(maker, arena, thread, is_self);
    if (!row)
        return NULL;
    if (thread->has_regions)
        row_regions_fill(&row->regions, arena, maker, thread);
    row->name = thread_name(arena, row->tid, is_self);
    return row;
}

struct report_thread *row_of_stranger(struct row_maker *maker, struct arena *arena, pid_t tid)
{
    struct thread thread = {
        .counters = {.tid = tid, .open_error = COUNTERS_NEVER_OPENED, .lost = true}};
    struct report_thread *row = row_of_counters(maker, arena, &thread, false);
    if (row) {
        row->name = thread_name(arena, tid, false);
        row->wall_ns = 0;
    }
    return row;
}

void row_add(struct report_thread *into, struct arena *arena, const struct report_thread *from)
{
    into->thread_count += from->thread_count;
    into->cpu_ns += from->cpu_ns;
    into->wall_ns += from->wall_ns;
    into->note = into->note ?: from->note;
    for (size_t i = 0; i < channels.plan->event_count; i++)
        count_add(&into->counts[i], &from->counts[i]);
    report_tree_add(&into->regions, arena, &from->regions);
}
