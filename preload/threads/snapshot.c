/* threads_snapshot: every thread's row and their sums, taken while the threads run on. */
#include "base/warnings.h"
#include "threads/registry.h"
#include "threads/row_regions.h"
#include "threads/strangers.h"
#include "threads/threads.h"

enum {
    MARKER_WAIT_STEP_NS = 50000,
    MARKER_WAIT_LIMIT_NS = 1000000000,
    UNACCOUNTED_WORTH_WARNING_NS = 20000000,
};

struct snapshot {
    struct registry *registry;
    struct arena *arena;
    struct row_maker maker;
    uint64_t deadline_ns; /* for waiting on markers */
    uint64_t cpu_ns;      /* of the whole process */
};

/* Asks the threads that run markers to wait for the registry's lock at their next one. */
static void hold_markers(struct registry *registry)
{
    bool any = false;
    for (struct thread *thread = registry->live; thread; thread = thread->next) {
        if (thread != this_thread) {
            thread->gate |= GATE_HELD;
            any |= thread->has_regions;
        }
    }
    if (any)
        sys_sleep_ns(MARKER_WAIT_STEP_NS);
}

static void release_markers(struct registry *registry)
{
    for (struct thread *thread = registry->live; thread; thread = thread->next)
        thread->gate &= ~GATE_HELD;
}

static bool keep_waiting(struct snapshot *snapshot, const struct thread *thread)
{
    uint64_t now_ns = sys_clock_ns(CLOCK_MONOTONIC);
    snapshot->deadline_ns = snapshot->deadline_ns ?: now_ns + MARKER_WAIT_LIMIT_NS;
    if (thread == this_thread || now_ns >= snapshot->deadline_ns)
        return false;
    sys_sleep_ns(MARKER_WAIT_STEP_NS);
    return true;
}

/*
 * The hold only makes a steady moment come; the sequence proves it. A marker that a signal handler
 * has interrupted for good never ends, and then its one call may be half recorded.
 */
static struct report_thread *steady_row(struct snapshot *snapshot, struct thread *thread)
{
    for (;;) {
        unsigned before = thread->sequence;
        if (before & 1 && before != thread->abandoned_sequence && keep_waiting(snapshot, thread))
            continue;
        thread->abandoned_sequence = before;
        struct report_thread *row =
            RACING(row_of_thread(&snapshot->maker, snapshot->arena, thread));
        cpu_order_loads();
        if (thread->sequence == before || !keep_waiting(snapshot, thread))
            return row;
    }
}

static uint64_t cpu_ns_of_rows(const struct report *report)
{
    uint64_t sum = 0;
    for (const struct report_thread *row = report->threads; row; row = row->next)
        sum += row->cpu_ns;
    return sum;
}

static void collect_rows(struct snapshot *snapshot, struct report *report, bool is_final)
{
    struct registry *registry = snapshot->registry;
    struct report_thread **end = &report->threads;
    lock_acquire(&registry->lock);
    hold_markers(registry);
    for (struct thread *thread = registry->live; thread && (*end = steady_row(snapshot, thread));
         thread = thread->next) {
        row_regions_warn(thread, is_final ? warning_add_for_now : NULL);
        end = &(*end)->next;
    }
    release_markers(registry);
    end = ended_copy_rows(&registry->ended, snapshot->arena, end);
    if (snapshot->cpu_ns >= cpu_ns_of_rows(report) + STRANGER_WORTH_A_ROW_NS)
        strangers_add_rows(&snapshot->maker, snapshot->arena, report->threads, end,
                           registry->own_tid);
    report->marker_cost = registry->marker_cost;
    lock_release(&registry->lock);
}

static void add_up_regions(struct report *report, struct arena *arena)
{
    size_t with_regions = 0;
    for (const struct report_thread *row = report->threads; row; row = row->next)
        with_regions += row->regions.first != NULL;
    for (const struct report_thread *row = report->threads; row; row = row->next) {
        if (with_regions == 1 && row->regions.first)
            report->regions = row->regions;
        else
            report_tree_add(&report->regions, arena, &row->regions);
    }
}

static void add_up_counts(struct report *report)
{
    for (const struct report_thread *row = report->threads; row; row = row->next) {
        if (row->note)
            warning_add_for_now("a thread is marked in its row because %s", row->note);
        for (size_t i = 0; i < report->event_count; i++) {
            count_add(&report->counts[i], &row->counts[i]);
            if (!row->note && !row->counts[i].known)
                warning_add_for_now(
                    "some threads have no count of %s, and the total lacks their part",
                    report->events[i].name);
        }
    }
}

static void account_for_cpu_time(struct report *report, uint64_t cpu_ns)
{
    uint64_t in_rows = cpu_ns_of_rows(report);
    report->process.cpu_ns = MAX(cpu_ns, in_rows);
    report->process.unaccounted_cpu_ns = report->process.cpu_ns - in_rows;
    if (report->process.unaccounted_cpu_ns >
        MAX(cpu_ns / 20, (uint64_t)UNACCOUNTED_WORTH_WARNING_NS))
        warning_add_for_now(
            "some CPU time is unaccounted for by any row: the kernel's ending of threads, "
            "or ended threads that pthread_create did not start");
}

static uint64_t wall_ns_since(const struct report *report, uint64_t started_ns)
{
    uint64_t wall_ns = sys_clock_ns(CLOCK_MONOTONIC_RAW) - started_ns;
    for (const struct report_thread *row = report->threads; row; row = row->next)
        wall_ns = MAX(wall_ns, row->tid ? row->wall_ns : 0);
    return wall_ns;
}

static bool describe_events(struct report *report, struct arena *arena)
{
    const struct plan *plan = channels.plan;
    struct event_label *labels = ARENA_NEW(arena, struct event_label, plan->event_count);
    report->counts = ARENA_NEW(arena, struct count, plan->event_count);
    if (!labels || !report->counts)
        return false;
    for (size_t i = 0; i < plan->event_count; i++)
        labels[i] = plan->events[i].label;
    report->events = labels;
    report->event_count = report->regions.event_count = plan->event_count;
    report->metrics = plan->metrics;
    report->metric_count = plan->metric_count;
    return true;
}

void threads_snapshot(struct report *report, struct arena *arena, bool is_final)
{
    struct snapshot snapshot = {.registry = registry_of_process(), .arena = arena};
    if (!snapshot.registry || !row_maker_init(&snapshot.maker, arena) ||
        !describe_events(report, arena)) {
        warning_add_for_now("nothing could be counted: out of memory or thread keys");
        return;
    }
    /* Before the rows, so that what runs while they are made is not taken for unaccounted. */
    snapshot.cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - snapshot.registry->first_cpu_ns;
    if (snapshot.registry->own_tid)
        snapshot.cpu_ns -= MIN(accounting_cpu_ns(snapshot.registry->own_tid), snapshot.cpu_ns);
    collect_rows(&snapshot, report, is_final);
    report->process.wall_ns = wall_ns_since(report, snapshot.registry->started_ns);
    add_up_counts(report);
    add_up_regions(report, arena);
    account_for_cpu_time(report, snapshot.cpu_ns);
    if (arena->exhausted)
        warning_add_for_now("out of memory: threads or regions are missing from this report");
}
