#include "threads/figures.h"

static uint64_t scaled(int64_t value, double scale)
{
    return value <= 0 ? 0 : scale == 1 ? (uint64_t)value : (uint64_t)((double)value * scale + 0.5);
}

static uint64_t without_pauses(const struct thread *thread, uint64_t total, uint64_t excluded)
{
    return scaled((int64_t)((thread_gate(thread) & GATE_PAUSED ? 0 : total) - excluded), 1);
}

static struct count group_total(const struct thread *thread, const struct totals *totals,
                                size_t group, uint64_t value)
{
    const struct group_layout *layout = &channels.groups[group];
    struct group_times excluded =
        thread->has_regions ? thread->excluded.times[group] : (struct group_times){0};
    struct group_times times = {
        without_pauses(thread, totals->times[group].enabled_ns, excluded.enabled_ns),
        without_pauses(thread, totals->times[group].running_ns, excluded.running_ns),
    };
    uint64_t running_ns =
        times.enabled_ns - group_missed_ns(layout, (struct group_times){0}, times);
    return (struct count){
        .known = running_ns || !times.enabled_ns,
        .value = group_estimate(layout, value, (double)times.enabled_ns, (double)running_ns),
        .enabled_ns = times.enabled_ns,
        .running_ns = running_ns,
    };
}

struct count figures_of_totals(const struct thread *thread, const struct totals *totals,
                               size_t channel)
{
    if (!totals->known[channel])
        return (struct count){.enabled_ns = totals->cpu_ns};
    uint64_t value = without_pauses(thread, totals->values[channel],
                                    thread->has_regions ? thread->excluded.values[channel] : 0);
    if (channel >= channels.first_grouped)
        return group_total(thread, totals, channels.group_of[channel], value);
    return (struct count){true, value, totals->cpu_ns, totals->cpu_ns};
}

static double unit_of(size_t channel, double ns_per_tick)
{
    return channel <= CHANNEL_CPU ? ns_per_tick : 1;
}

struct count figures_of_values(const struct thread *thread, const int64_t *values, size_t channel,
                               double ns_per_tick)
{
    int64_t cpu = values[CHANNEL_CPU];
    uint64_t cpu_ns = scaled(cpu, ns_per_tick),
             value = scaled(values[channel], unit_of(channel, ns_per_tick));
    if (!counters_have_channel(&thread->counters, channel))
        return (struct count){.enabled_ns = cpu_ns};
    if (channel < channels.first_grouped)
        return (struct count){true, value, cpu_ns, cpu_ns};
    int64_t running = region_running_ticks(values, channel);
    if (running == NEVER_RAN)
        return (struct count){.enabled_ns = cpu_ns};
    return (struct count){true, region_estimate(values, channel), cpu_ns,
                          scaled(running, ns_per_tick)};
}

/* n * sum(x^2) - sum(x)^2 would overflow, so the sum is split around the mean's whole part. */
static double squared_deviations(const struct tally *tally, uint64_t samples)
{
    uint64_t whole = tally->sum / samples, rest = tally->sum % samples;
    unsigned __int128 around_whole =
        tally->sum_of_squares - (unsigned __int128)whole * (tally->sum + rest);
    return MAX((double)around_whole - (double)rest * (double)rest / (double)samples, 0);
}

/* A `scale` of 0 adds that many calls in which nothing was counted. */
static void add_samples(struct stats *stats, struct arena *arena, const struct tally *tally,
                        double scale)
{
    uint64_t samples = __atomic_load_n(&tally->samples, __ATOMIC_RELAXED); /* once: it divides */
    if (!samples)
        return;
    stats_add(stats, arena,
              &(struct stats){
                  .samples = samples,
                  .min = scaled((int64_t)tally->min, scale),
                  .max = scaled((int64_t)tally->max, scale),
                  .mean = (double)tally->sum / (double)samples * scale,
                  .squared_deviations = squared_deviations(tally, samples) * scale * scale,
              });
    histogram_merge(&stats->histogram, arena, &tally->histogram, scale);
}

static void add_repeats(struct stats *stats, struct arena *arena,
                        const struct region_channel *channel)
{
    struct tally tally = {.min = UINT64_MAX};
    uint64_t repeats = channel->repeats;
    if (repeats)
        tally_add(&tally, arena, channel->last, repeats);
    add_samples(stats, arena, &tally, 1);
}

static bool only_missed_its_turn(const struct thread *thread, size_t channel)
{
    return counters_have_channel(&thread->counters, channel) &&
           !channels.groups[channels.group_of[channel]].plan->on_some_cores_only;
}

void figures_of_region(struct stats *stats, struct arena *arena, const struct thread *thread,
                       const struct region_values *values, size_t channel, double ns_per_tick)
{
    *stats =
        (struct stats){.total = figures_of_values(thread, values->total, channel, ns_per_tick)};
    if (!stats->total.known) {
        stats->gap.ns = only_missed_its_turn(thread, channel) ? stats->total.enabled_ns : 0;
        return;
    }
    struct count self = figures_of_values(thread, values->self, channel, ns_per_tick);
    /* Where only the children ran on a counter, their rate is the best estimate that there is. */
    if (!self.known)
        self.value = scaled((int64_t)stats->total.value,
                            (double)self.enabled_ns / (double)MAX(stats->total.enabled_ns, 1));
    stats->self = MIN(self.value, stats->total.value);
    add_samples(stats, arena, &values->region->channels[channel].tally,
                unit_of(channel, ns_per_tick));
    if (channel < channels.first_grouped)
        add_samples(stats, arena, &values->region->quiet, channel <= CHANNEL_CPU ? ns_per_tick : 0);
    else
        add_repeats(stats, arena, &values->region->channels[channel]);
}
