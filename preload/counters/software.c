#include "counters/software.h"

enum { READ_TRIES = 6, READ_JITTER_NS = 2000 };

bool software_init(struct software *software, struct arena *arena, struct counters *counters)
{
    *software = (struct software){
        .counters = counters,
        .values = ARENA_NEW(arena, uint64_t, channels.first_missed),
        .fresh = ARENA_NEW(arena, uint64_t, channels.first_missed),
        .buffer = ARENA_NEW(arena, uint64_t, channels.read_buffer_words),
        .quickest_read = UINT32_MAX,
    };
    tripwire_init_constant(&software->tripwire, channels.plan->event_count == 0);
    if (arena->exhausted)
        return false;
    /* rusage counts faults that perf never sees, such as MAP_POPULATE's. */
    if (counters->software_is_open && !channels.accounts_faults)
        tripwire_init(&software->tripwire, &counters->descriptors[channels.member_count - 1],
                      channels.fault_member_count > 0);
    tick_rate_refresh(&software->rate, ticks_now());
    software_expire(software);
    return true;
}

void software_expire(struct software *software)
{
    software->tripwire.lock -= software->tripwire.is_mapped;
}

static void read_accounting(struct software *software)
{
    struct accounting now;
    if (accounting_read_self(&now))
        counters_take_accounting(software->counters, software->fresh, &now);
    else
        software->counters->lost = true;
}

static void read_cpu_time(struct software *software)
{
    if (software->counters->software_is_open)
        counters_read_software(software->counters, software->fresh, software->buffer);
    else
        software->fresh[CHANNEL_CPU] = counters_cpu_ns(software->counters);
}

/* Reads everything. Returns the ticks at which the kernel most likely took the CPU time. */
static uint64_t read_undisturbed(struct software *software, struct own_time *own, uint32_t marker)
{
    struct tripwire *tripwire = &software->tripwire;
    bool needs_accounting = channels.accounts_switches || channels.accounts_faults ||
                            !software->counters->software_is_open;
    uint64_t patience =
        2 * software->quickest_read + tick_rate_to_ticks(&software->rate, READ_JITTER_NS);
    for (int tries = 1;; tries++) {
        tripwire_reset(tripwire, tripwire->page->lock, marker);
        if (needs_accounting)
            read_accounting(software);
        uint64_t before = ticks_now();
        read_cpu_time(software);
        own->to = ticks_now();
        uint64_t took = own->to - before;
        software->quickest_read = MIN(software->quickest_read, took);
        bool switched = tripwire->is_mapped ? tripwire_saw_switch(tripwire) : took > patience;
        if ((!switched && took <= patience) || tries == READ_TRIES)
            return before + took / 2;
        if (switched)
            own->from = own->to;
    }
}

/* The cheaper read for when the thread has kept its CPU. False if it has not, or that is not
 * enough. */
static bool read_faults_alone(struct software *software, struct own_time *own, uint32_t marker)
{
    struct tripwire *tripwire = &software->tripwire;
    if (channels.fault_member_count != 1 || !tripwire->is_mapped || tripwire_saw_switch(tripwire))
        return false;
    tripwire_reset(tripwire, tripwire->lock, marker);
    counters_read_faults(software->counters, software->fresh, software->buffer);
    own->to = ticks_now();
    if (!tripwire_saw_switch(tripwire))
        return true;
    own->from = own->to;
    return false;
}

static int64_t ticks_off_cpu(const struct software *software, const uint64_t *values, uint64_t now)
{
    int64_t on_cpu_ns = (int64_t)(values[CHANNEL_CPU] - software->values[CHANNEL_CPU]);
    int64_t off_cpu =
        (int64_t)(now - software->cpu_read_at) - tick_rate_to_ticks(&software->rate, on_cpu_ns);
    return MAX(off_cpu, 0);
}

static bool subtract_counts(const struct software *software, int64_t *changes,
                            const uint64_t *values)
{
    int64_t any = 0;
    for (size_t c = CHANNEL_FIRST_SOFTWARE; c < channels.first_missed; c++)
        any |= changes[c] = (int64_t)(values[c] - software->values[c]);
    return any != 0;
}

static int64_t sync_cpu_time(struct software *software, struct own_time *own, uint32_t marker)
{
    uint64_t read_at = read_undisturbed(software, own, marker);
    tick_rate_refresh(&software->rate, read_at);
    int64_t off_cpu = ticks_off_cpu(software, software->fresh, read_at);
    software->cpu_read_at = read_at;
    /* Without a switch, a small gap is only our doubt about when the kernel looked. A large one is
     * time that a hypervisor took, which the scheduler's clock leaves out. */
    bool switched = software->fresh[channels.of_switches] != software->values[channels.of_switches];
    return switched || off_cpu > tick_rate_to_ticks(&software->rate, READ_JITTER_NS) ? off_cpu : 0;
}

bool software_sync(struct software *software, int64_t *changes, struct own_time *own,
                   uint32_t marker)
{
    changes[CHANNEL_CPU] =
        read_faults_alone(software, own, marker) ? 0 : -sync_cpu_time(software, own, marker);
    bool changed = subtract_counts(software, changes, software->fresh) || changes[CHANNEL_CPU];
    for (size_t c = CHANNEL_CPU; c < channels.first_missed; c++)
        software->values[c] = software->fresh[c];
    software->version++;
    tripwire_note_read(&software->tripwire, changed);
    return changed;
}

void software_changes_until(const struct software *software, int64_t *changes,
                            const uint64_t *values, uint64_t now)
{
    subtract_counts(software, changes, values);
    changes[CHANNEL_CPU] = -ticks_off_cpu(software, values, now);
}
