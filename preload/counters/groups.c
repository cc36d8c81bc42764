#include "counters/groups.h"

enum { SYNC_TRIES = 4, TIMING_TRIES = 4 };

/* In a shorter turn on the counters, the kernel's and the markers' own work drown the program's. */
enum { SHORTEST_TURN_NS = 200000 };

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
    groups->locks -= groups->states[group].locks;
    groups->states[group].locks = 0;
}

void groups_switch(struct groups *groups, size_t group, bool on)
{
    const struct group_layout *layout = &channels.groups[group];
    struct descriptor *first = groups->counters->descriptors + layout->first_descriptor;
    for (size_t i = 0; i < page_count(group); i += layout->plan->member_count)
        perf_control(&first[i], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, NULL);
}

static uint32_t sum_of_locks(const struct groups *groups, size_t group)
{
    uint32_t sum = 0;
    for (size_t i = 0, count = page_count(group); i < count; i++)
        sum += groups->states[group].pages[i]->lock;
    return sum;
}

static void map_group(struct groups *groups, struct arena *arena, size_t group)
{
    struct group_state *state = &groups->states[group];
    struct descriptor *first =
        groups->counters->descriptors + channels.groups[group].first_descriptor;
    state->pages = ARENA_NEW(arena, perf_page *, page_count(group));
    for (size_t i = 0; state->pages && i < page_count(group); i++) {
        state->pages[i] = perf_map(&first[i], 0);
        if (!state->pages[i] || !state->pages[i]->cap_user_rdpmc)
            unmap_group(groups, group);
    }
    if (!state->pages)
        return;
    /* A page that is mapped after a read() is 2^width off until its counter is loaded again. */
    groups_switch(groups, group, false);
    groups_switch(groups, group, true);
    state->locks = sum_of_locks(groups, group) - 1; /* so that the first sync reads it */
    groups->locks += state->locks;
}

/*
 * A thread that changes to another type of core between looking at a page and reading the counter
 * dies if that core lacks the counter. One group that every type can hold stays on those they
 * share.
 */
static bool may_read_in_user_space(size_t group)
{
    const struct event_group *plan = channels.groups[group].plan;
    if (!plan->on_core_pmu || plan->on_some_cores_only || channels.read == READ_CHOICE_SYSCALL)
        return false;
    for (size_t g = 0; plan->variant_count > 1 && g < channels.plan->group_count; g++)
        if (g != group && channels.groups[g].plan->on_core_pmu)
            return false;
    return true;
}

static void list_user_counters(struct groups *groups)
{
    groups->user_end = groups->user;
    groups->any_needs_syscall = false;
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        perf_page **pages = groups->states[g].pages;
        groups->any_needs_syscall |= !pages;
        for (size_t i = 0; pages && i < page_count(g); i++)
            *groups->user_end++ =
                (struct user_counter){.page = pages[i], .unused_bits = -pages[i]->pmc_width & 63};
    }
    size_t count = groups->user_end - groups->user;
    groups->is_direct =
        count && !groups->any_needs_syscall && count == channels.count - channels.first_grouped;
    groups->user_counts[AT_ENTRY] =
        groups->is_direct ? groups->at_entry + channels.first_grouped : groups->unplaced;
    groups->user_counts[AT_EXIT] =
        groups->is_direct ? groups->at_exit + channels.first_grouped : groups->unplaced;
}

static void read_group(struct groups *groups, size_t group, uint64_t *values)
{
    counters_read_group(groups->counters, &channels.groups[group], values,
                        &groups->states[group].latest, groups->buffer);
}

static uint64_t *values_at(const struct groups *groups, enum marker_side side)
{
    return side == AT_ENTRY ? groups->at_entry : groups->at_exit;
}

/* Puts the user counters' counts into their channels, summed over the types of core. */
static void place_user_counts(const struct groups *groups, enum marker_side side)
{
    const uint64_t *count = groups->unplaced;
    for (size_t g = 0; !groups->is_direct && g < channels.plan->group_count; g++) {
        const struct group_layout *layout = &channels.groups[g];
        uint64_t *values = values_at(groups, side) + layout->first_channel;
        for (size_t v = 0; groups->states[g].pages && v < layout->plan->variant_count; v++)
            for (size_t m = 0; m < layout->plan->member_count; m++)
                values[m] = (v ? values[m] : 0) + *count++;
    }
}

static void read_by_syscall(struct groups *groups, enum marker_side side)
{
    for (size_t g = 0; groups->any_needs_syscall && g < channels.plan->group_count; g++) {
        struct group_state *state = &groups->states[g];
        if (state->pages)
            continue;
        read_group(groups, g, values_at(groups, side));
        if (side == AT_EXIT)
            state->synced = state->latest;
    }
}

/* The system calls stay outside what the user counters see of a region. */
uint32_t groups_read_indirectly(struct groups *groups, enum marker_side side)
{
    if (side == AT_EXIT)
        read_by_syscall(groups, side);
    uint32_t touched = groups->user != groups->user_end ? groups_read(groups, side, true) : 0;
    place_user_counts(groups, side);
    if (side == AT_ENTRY)
        read_by_syscall(groups, side);
    return touched;
}

void groups_repair(struct groups *groups, enum marker_side side)
{
    user_counters_repair(groups->user, groups->user_end, groups->user_counts[side]);
    place_user_counts(groups, side);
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
static bool sync_group(struct groups *groups, size_t group, bool *is_running)
{
    struct group_state *state = &groups->states[group];
    bool is_readable = true;
    uint32_t locks;
    for (int i = 0; i < SYNC_TRIES && (locks = sum_of_locks(groups, group)) != state->locks; i++) {
        struct group_sight sight = look_at_pages(state->pages, group);
        read_group(groups, group, groups->scratch);
        groups->locks += locks - state->locks;
        state->locks = locks;
        *is_running = sight.is_running;
        /* Pages that have changed in the meantime prove nothing. */
        is_readable =
            sight.is_plain && (sight.is_running || state->latest.running_ns <= sight.running_ns ||
                               sum_of_locks(groups, group) != locks);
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
    int64_t all = MAX(cpu_ticks, 1), counted;
    if (!missed_ns && (state->is_running || !state->pages))
        return 0;
    if (!state->pages)
        counted = (int64_t)((double)all * (double)running_ns / (double)(missed_ns + running_ns));
    else if (state->is_running) /* from the sync until the last marker, so what it missed is new */
        counted = all - tick_rate_to_ticks(rate, missed_ns);
    else
        counted = tick_rate_to_ticks(rate, running_ns);
    return MIN(counted, all) < tick_rate_to_ticks(rate, SHORTEST_TURN_NS) ? all
                                                                          : MAX(all - counted, 0);
}

bool groups_sync(struct groups *groups, int64_t *changes, int64_t cpu_ticks,
                 const struct tick_rate *rate)
{
    bool any_missed = false, any_unreadable = false;
    groups->is_irregular = groups->any_needs_syscall;
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        struct group_state *state = &groups->states[g];
        bool is_running = state->is_running;
        bool is_readable = !state->pages || sync_group(groups, g, &is_running);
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
        if (in_user_space)
            user_counters_read(groups->user, groups->user_end, groups->unplaced);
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
        .unplaced = ARENA_NEW(arena, uint64_t, channels.descriptor_count),
        .scratch = ARENA_NEW(arena, uint64_t, channels.count),
        .buffer = ARENA_NEW(arena, uint64_t, channels.read_buffer_words),
        .states = ARENA_NEW(arena, struct group_state, channels.plan->group_count),
    };
    if (arena->exhausted)
        return false;
    for (size_t g = 0; g < channels.plan->group_count; g++)
        if (may_read_in_user_space(g))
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
