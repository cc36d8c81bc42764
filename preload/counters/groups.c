#include "counters/groups.h"

enum { SYNC_TRIES = 4, TIMING_TRIES = 4 };

static size_t page_count(size_t group)
{
    return channels.groups[group].plan->member_count * channels.groups[group].plan->variant_count;
}

static void unmap_group(struct groups *groups, size_t group)
{
    perf_page **pages = groups->states[group].pages;
    for (size_t i = 0; pages && i < page_count(group) && pages[i]; i++)
        perf_unmap(pages[i], 0);
    groups->states[group].pages = NULL;
}

static void map_group(struct groups *groups, struct arena *arena, size_t group)
{
    struct descriptor *first =
        groups->counters->descriptors + channels.groups[group].first_descriptor;
    perf_page **pages = groups->states[group].pages =
        ARENA_NEW(arena, perf_page *, page_count(group));
    for (size_t i = 0; pages && i < page_count(group); i++) {
        pages[i] = perf_map(&first[i], 0);
        if (!pages[i] || !pages[i]->cap_user_rdpmc) {
            unmap_group(groups, group);
            return;
        }
    }
}

/* Lists the mapped counters for groups_read. Their locks are unknown until the next sync. */
static void list_user_counters(struct groups *groups)
{
    groups->user_end = groups->user;
    groups->any_needs_syscall = false;
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        size_t size = channels.groups[g].plan->member_count;
        perf_page **pages = groups->states[g].pages;
        groups->any_needs_syscall |= !pages;
        for (size_t i = 0; pages && i < page_count(g); i++)
            *groups->user_end++ =
                (struct user_counter){.page = pages[i],
                                      .channel = channels.groups[g].first_channel + i % size,
                                      .lock = pages[i]->lock - 1,
                                      .keep_mask = i < size ? 0 : UINT64_MAX};
    }
}

static void read_group(struct groups *groups, size_t group, uint64_t *values)
{
    counters_read_group(groups->counters, &channels.groups[group], values,
                        &groups->states[group].latest, groups->buffer);
}

void groups_read_by_syscall(struct groups *groups, uint64_t *values)
{
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        struct group_state *state = &groups->states[g];
        if (state->pages)
            continue;
        read_group(groups, g, values);
        if (values == groups->at_exit)
            state->synced = state->latest;
    }
}

/* Notes the locks of `count` counters. Returns whether any has changed. */
static bool note_locks(struct user_counter *counters, size_t count)
{
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t lock = counters[i].page->lock;
        changed |= lock != counters[i].lock;
        counters[i].lock = lock;
    }
    return changed;
}

/* What a group's pages say at one moment. */
struct group_sight {
    bool is_running, is_plain;
    uint64_t running_ns;
};

static struct group_sight look_at_pages(perf_page **pages, size_t group)
{
    struct group_sight sight = {.is_plain = true};
    for (size_t i = 0; i < page_count(group); i++) {
        uint32_t index = pages[i]->index;
        sight.is_running |= index != 0;
        sight.is_plain &= cpu_counter_is_plain(index);
        if (i % channels.groups[group].plan->member_count == 0)
            sight.running_ns += pages[i]->time_running;
    }
    return sight;
}

/*
 * Reads the group's times, if its pages have changed. False if user space cannot read it after all:
 * with kernel.perf_user_access=0 the pages allow it, yet show index 0 while the group runs.
 */
static bool sync_group(struct groups *groups, size_t group, struct user_counter *counters,
                       bool *is_running)
{
    struct group_state *state = &groups->states[group];
    bool is_readable = true;
    for (int i = 0; i < SYNC_TRIES && note_locks(counters, page_count(group)); i++) {
        struct group_sight sight = look_at_pages(state->pages, group);
        read_group(groups, group, groups->scratch);
        *is_running = sight.is_running;
        is_readable =
            sight.is_plain && (sight.is_running || state->latest.running_ns <= sight.running_ns);
    }
    return is_readable;
}

int64_t groups_missed_until(const struct groups *groups, size_t group, struct group_times now,
                            int64_t cpu_ticks, const struct tick_rate *rate)
{
    const struct group_state *state = &groups->states[group];
    int64_t missed_ns = (int64_t)group_missed_ns(&channels.groups[group], state->synced, now);
    int64_t running_ns = (int64_t)(now.running_ns - state->synced.running_ns);
    /* At least one tick, or a call too short for the clock would pass for one that was counted. */
    int64_t all = MAX(cpu_ticks, 1);
    if (!state->pages)
        return !missed_ns ? 0
               : !running_ns
                   ? all
                   : (int64_t)((double)all * (double)missed_ns / (double)(missed_ns + running_ns));
    /* It kept its state from the sync until the last marker, so the other state's time is all new.
     */
    if (state->is_running)
        return MIN(tick_rate_to_ticks(rate, missed_ns), all);
    return all - MIN(tick_rate_to_ticks(rate, running_ns), all);
}

bool groups_sync(struct groups *groups, int64_t *changes, int64_t cpu_ticks,
                 const struct tick_rate *rate)
{
    struct user_counter *counters = groups->user;
    bool any_missed = false, any_unreadable = false;
    groups->is_irregular = groups->any_needs_syscall;
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        struct group_state *state = &groups->states[g];
        bool is_running = state->is_running;
        bool is_readable = !state->pages || sync_group(groups, g, counters, &is_running);
        counters += state->pages ? page_count(g) : 0;
        if (changes)
            any_missed |= changes[channels.first_missed + g] =
                is_readable ? groups_missed_until(groups, g, state->latest, cpu_ticks, rate)
                            : MAX(cpu_ticks, 1);
        state->synced = state->latest;
        state->is_running = is_running;
        groups->is_irregular |= !is_running || !is_readable;
        if (!is_readable) {
            unmap_group(groups, g);
            any_unreadable = true;
        }
    }
    if (any_unreadable)
        list_user_counters(groups);
    return any_missed;
}

static uint64_t quickest_read(struct groups *groups, bool in_user_space)
{
    uint64_t quickest = UINT64_MAX;
    for (int i = 0; i < TIMING_TRIES; i++) {
        uint64_t before = ticks_now();
        uint32_t lock;
        for (struct user_counter *counter = groups->user;
             in_user_space && counter != groups->user_end; counter++)
            user_counter_read(counter->page, &lock);
        for (size_t g = 0; !in_user_space && g < channels.plan->group_count; g++)
            if (groups->states[g].pages)
                read_group(groups, g, groups->scratch);
        uint64_t took = ticks_now() - before;
        quickest = MIN(quickest, took);
    }
    return quickest;
}

/* A hypervisor may trap the instruction, which then costs more than the system call. */
static void keep_the_faster_way(struct groups *groups)
{
    if (channels.read != READ_CHOICE_AUTO ||
        quickest_read(groups, true) <= quickest_read(groups, false))
        return;
    groups_release(groups);
    list_user_counters(groups);
}

bool groups_init(struct groups *groups, struct arena *arena, struct counters *counters)
{
    *groups = (struct groups){
        .counters = counters,
        .user = ARENA_NEW(arena, struct user_counter, channels.descriptor_count),
        .at_entry = ARENA_NEW(arena, uint64_t, channels.count),
        .at_exit = ARENA_NEW(arena, uint64_t, channels.count),
        .scratch = ARENA_NEW(arena, uint64_t, channels.count),
        .buffer = ARENA_NEW(arena, uint64_t, channels.read_buffer_words),
        .states = ARENA_NEW(arena, struct group_state, channels.plan->group_count),
    };
    if (arena->exhausted)
        return false;
    for (size_t g = 0; g < channels.plan->group_count; g++)
        if (channels.groups[g].plan->on_core_pmu && channels.read != READ_CHOICE_SYSCALL)
            map_group(groups, arena, g);
    list_user_counters(groups);
    groups_sync(groups, NULL, 0, NULL);
    if (groups->user != groups->user_end)
        keep_the_faster_way(groups);
    groups_sync(groups, NULL, 0, NULL);
    return true;
}

void groups_release(struct groups *groups)
{
    for (size_t g = 0; groups->states && g < channels.plan->group_count; g++)
        unmap_group(groups, g);
}

const char *groups_read_path(const struct groups *groups)
{
    if (groups->user == groups->user_end)
        return groups->any_needs_syscall ? "read()" : NULL;
    return groups->any_needs_syscall ? "user-space reads and read()" : "user-space reads";
}
