/* pmc_read: the calling thread's counts so far. */
#include "hooks/admit.h"
#include "hooks/exports.h"
#include "report/derived.h"
#include "threads/figures.h"
#include "threads/meter.h"

/* Short enough that ticks times the rate fit 64 bits on the slowest timestamp counter. */
enum { LONGEST_SPAN = 1 << 24 };

/* What the meter has just read, in the form of totals. */
static void gather_totals(struct thread *thread, uint64_t now)
{
    struct totals *totals = &thread->totals;
    const struct software *software = &thread->software;
    for (size_t c = CHANNEL_CPU; c < channels.count; c++) {
        totals->values[c] =
            c < channels.first_missed ? software->values[c] : thread->groups.at_entry[c];
        totals->known[c] = counters_have_channel(&thread->counters, c);
    }
    totals->values[CHANNEL_CPU] +=
        (uint64_t)((double)(int64_t)(now - software->cpu_read_at) * software->rate.ns_per_tick);
    for (size_t g = 0; g < channels.plan->group_count; g++) {
        const struct group_state *state = &thread->groups.states[g];
        totals->times[g] = state->latest;
        /* Only an estimate needs its times to be fresh. */
        if (state->pages &&
            (!state->is_running ||
             group_missed_ns(&channels.groups[g], (struct group_times){0}, state->latest)))
            counters_read_group(&thread->counters, &channels.groups[g], totals->values,
                                &totals->times[g], totals->buffer);
    }
}

/* Without what pmc_read has itself added, so that two calls differ by the code between them. */
static struct count count_so_far(const struct thread *thread, size_t channel)
{
    struct count count = figures_of_totals(thread, &thread->totals, channel);
    if (channel >= channels.first_grouped) {
        uint64_t own =
            group_estimate(&channels.groups[channels.group_of[channel]], thread->live.own[channel],
                           (double)count.enabled_ns, (double)count.running_ns);
        count.value -= MIN(own, count.value);
    }
    return count;
}

/* Estimates and the clock's rate get corrected, but a value that was handed out stands. */
static void refresh(struct thread *thread, uint64_t now)
{
    struct live_counts *live = &thread->live;
    gather_totals(thread, now);
    size_t counted = channels.plan->event_count;
    for (size_t i = 0; i < (size_t)live->count; i++) {
        struct live_count *event = &live->events[i];
        struct count count = i < counted
                                 ? count_so_far(thread, channels.of_event[i])
                                 : derived_count(channels.plan, i - counted, thread->metric_inputs);
        uint64_t handed_out =
            event->value == PMC_UNKNOWN ? 0 : event->value + (live->elapsed_ns & event->clock_mask);
        event->value = count.known ? MAX(count.value, handed_out) : PMC_UNKNOWN;
        if (i >= counted)
            continue;
        event->clock_mask = count.known && channels.of_event[i] == CHANNEL_CPU ? UINT64_MAX : 0;
        thread->metric_inputs[i] = count_as_input(&count);
    }
    const struct tick_rate *rate = &thread->software.rate;
    live->since = now;
    live->span = MIN(rate->expiry - MIN(now, rate->expiry), (uint64_t)LONGEST_SPAN);
    live->ns_per_tick = (uint64_t)(rate->ns_per_tick * 0x1p32);
    live->version = thread->software.version;
}

ALWAYS_INLINE int hand_out(struct live_counts *live, uint64_t elapsed_ns, uint64_t *values,
                           int capacity)
{
    const struct live_count *events = live->events;
    int count = MAX(MIN(capacity, live->count), 0);
    live->elapsed_ns = elapsed_ns;
    for (int i = 0; i < count; i++)
        values[i] = events[i].value + (elapsed_ns & events[i].clock_mask);
    return count;
}

/* Groups that need read() are read a second time only for the sake of an open region. */
static void restart(struct thread *thread)
{
    const struct groups *groups = &thread->groups;
    if (!meter_has_groups() || (groups->any_needs_syscall && !regions_any_open(&thread->regions)))
        return;
    meter_start_groups(thread, false);
    for (size_t c = channels.first_grouped; c < channels.count; c++) {
        uint64_t between = groups->at_exit[c] - groups->at_entry[c];
        thread->live.own[c] += between + (between ? thread->own_cost[LIVE_READ][c] : 0);
    }
}

static NOINLINE int read_generally(uint64_t *values, int capacity)
{
    struct thread *thread = admit(true);
    if (!thread)
        return 0;
    thread_enter(thread);
    bool is_paused = thread_gate(thread) & GATE_PAUSED;
    if (!is_paused) {
        struct meter_reading reading =
            meter_read(thread, meter_has_groups() ? METER_ANY_GROUPS : METER_NO_GROUPS);
        if (reading.ticks >= thread->software.rate.expiry)
            software_expire(&thread->software);
        meter_charge(thread, reading, LIVE_READ, meter_has_groups());
    }
    refresh(thread, thread->regions.now + thread->regions.skipped);
    int count = hand_out(&thread->live, 0, values, values ? capacity : 0);
    if (!is_paused)
        restart(thread);
    thread_leave(thread);
    return count;
}

int pmcinject_read(uint64_t *values, int capacity)
{
    struct thread *thread = this_thread;
    if (!admit_quickly(thread))
        return read_generally(values, capacity);
    thread_enter(thread);
    struct live_counts *live = &thread->live;
    uint64_t ticks = cpu_ticks() - live->since;
    if (UNLIKELY(ticks >= live->span || live->version != thread->software.version ||
                 !tripwire_is_quiet(&thread->software.tripwire) || !values)) {
        thread_leave(thread);
        return read_generally(values, capacity);
    }
    int count = hand_out(live, ticks * live->ns_per_tick >> 32, values, capacity);
    thread_leave(thread);
    return count;
}
