#include "counters/channels.h"

#include "base/macros.h"

struct channels channels;

static bool is_fault(enum event_kind kind)
{
    return kind == EVENT_FAULTS || kind == EVENT_MINOR_FAULTS || kind == EVENT_MAJOR_FAULTS;
}

static int add_member(const struct perf_event_attr *attr)
{
    channels.members[channels.member_count] = *attr;
    return (int)channels.member_count++;
}

static int add_own_member(enum perf_sw_ids config)
{
    bool user_only = channels.plan->access != PERF_FULL;
    return add_member(&(struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                                .type = PERF_TYPE_SOFTWARE,
                                                .config = config,
                                                .exclude_kernel = user_only,
                                                .exclude_hv = user_only});
}

static size_t add_software_channel(enum event_kind kind, int member)
{
    channels.software[channels.first_missed] = (struct software_channel){kind, member};
    channels.accounts_faults |= member < 0 && is_fault(kind);
    channels.accounts_switches |= member < 0 && kind == EVENT_SWITCHES;
    if (kind == EVENT_SWITCHES)
        channels.of_switches = channels.first_missed;
    return channels.first_missed++;
}

static bool sees_every_fault(const struct event *event)
{
    enum event_scope widest = channels.plan->access == PERF_FULL ? SCOPE_ALL : SCOPE_USER;
    return event->kind == EVENT_FAULTS && event->label.source == SOURCE_PERF &&
           event->label.scope == widest;
}

/* Gives a channel to each software event but those that see every fault, which come last. */
static void add_plain_software(void)
{
    for (size_t i = 0; i < channels.plan->event_count; i++) {
        const struct event *event = &channels.plan->events[i];
        bool from_perf = event->label.source == SOURCE_PERF;
        channels.reports_accounting |= !from_perf;
        if (event->kind == EVENT_CPU_TIME) {
            channels.of_event[i] = CHANNEL_CPU;
        } else if (event->kind != EVENT_GROUPED && !sees_every_fault(event)) {
            channels.of_event[i] =
                add_software_channel(event->kind, from_perf ? add_member(event->attr) : -1);
            channels.fault_member_count += from_perf && is_fault(event->kind);
        }
    }
    if (!channels.of_switches && channels.plan->event_count)
        add_software_channel(EVENT_SWITCHES, -1);
}

static void add_fault_watcher(void)
{
    size_t channel = 0;
    for (size_t i = 0; i < channels.plan->event_count; i++) {
        if (!sees_every_fault(&channels.plan->events[i]))
            continue;
        channel =
            channel
                ?: add_software_channel(EVENT_FAULTS, add_member(channels.plan->events[i].attr));
        channels.of_event[i] = channel;
    }
    if (!channel && channels.fault_member_count)
        add_own_member(PERF_COUNT_SW_PAGE_FAULTS);
    if (channel || channels.fault_member_count)
        channels.fault_member_count++;
}

static bool wants_perf_clock(void)
{
    for (size_t i = 0; i < channels.plan->event_count; i++)
        if (channels.plan->events[i].kind == EVENT_CPU_TIME)
            return channels.plan->events[i].label.source == SOURCE_PERF;
    return channels.plan->group_count && !channels.accounts_faults;
}

static void add_groups(void)
{
    channels.count = channels.first_grouped = channels.first_missed + channels.plan->group_count;
    channels.descriptor_count = channels.member_count;
    size_t largest = channels.member_count;
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        const struct event_group *group = &channels.plan->groups[g];
        channels.groups[g] =
            (struct group_layout){group, channels.count, channels.descriptor_count};
        channels.group_of[channels.first_missed + g] = g;
        for (size_t m = 0; m < group->member_count; m++) {
            channels.group_of[channels.count] = g;
            channels.of_event[group->members[m]] = channels.count++;
        }
        channels.descriptor_count += group->member_count * group->variant_count;
        largest = MAX(largest, group->member_count);
    }
    channels.read_buffer_words = 3 + largest; /* their number and two times come first */
}

bool channels_build(struct arena *arena, const struct plan *plan, enum read_choice read)
{
    size_t most = CHANNEL_FIRST_SOFTWARE + plan->event_count + 1 + plan->group_count;
    channels = (struct channels){
        .plan = plan,
        .read = read,
        .first_missed = CHANNEL_FIRST_SOFTWARE,
        .of_event = ARENA_NEW(arena, size_t, plan->event_count),
        .software = ARENA_NEW(arena, struct software_channel, most),
        .group_of = ARENA_NEW(arena, size_t, most),
        .groups = ARENA_NEW(arena, struct group_layout, plan->group_count),
        .members = ARENA_NEW(arena, struct perf_event_attr, plan->event_count + 1),
    };
    if (arena->exhausted)
        return false;
    add_plain_software();
    add_fault_watcher();
    if (!channels.member_count && wants_perf_clock())
        add_own_member(PERF_COUNT_SW_DUMMY);
    add_groups();
    return true;
}
