#include "counters/tripwire.h"

#include "base/sys.h"

#define NOT_ARMED UINT64_MAX

enum { WORTHWHILE_MARKERS = 4, MOST_PATIENCE = 16, TRIAL_TRIES = 4 };

static const struct perf_event_mmap_page blank_page;

static bool arm(struct tripwire *tripwire)
{
    /* Noted first: a fault that came between arming and this would spend the shot unseen. */
    tripwire->head = tripwire->page->data_head;
    uint64_t period = TRIPWIRE_PERIOD;
    if (!perf_control(tripwire->descriptor, PERF_EVENT_IOC_PERIOD, &period))
        tripwire->head = NOT_ARMED;
    return tripwire->head != NOT_ARMED;
}

static bool trips_on_a_fresh_page(struct tripwire *tripwire)
{
    volatile char *fresh = sys_map(1);
    if (!fresh)
        return false;
    bool was_quiet = arm(tripwire) && tripwire->page->data_head == tripwire->head;
    *fresh = 1;
    bool tripped = was_quiet && tripwire->page->data_head != tripwire->head;
    sys_unmap((void *)fresh, 1);
    return tripped;
}

/* The single shot is how Linux behaves, not what it promises, so each process tries it once. */
static bool kernel_has_single_shot(struct tripwire *tripwire)
{
    static atomic_bool is_proven;
    for (int i = 0; i < TRIAL_TRIES && !is_proven; i++)
        if (trips_on_a_fresh_page(tripwire))
            is_proven = true;
    return is_proven;
}

void tripwire_init_constant(struct tripwire *tripwire, bool is_quiet)
{
    *tripwire = (struct tripwire){.page = &blank_page, .head = is_quiet ? 0 : NOT_ARMED};
}

void tripwire_init(struct tripwire *tripwire, struct descriptor *descriptor, bool sees_faults)
{
    tripwire_init_constant(tripwire, false);
    perf_page *page = perf_map(descriptor, sees_faults);
    if (!page)
        return;
    *tripwire = (struct tripwire){
        .page = page, .is_mapped = true, .sees_faults = sees_faults, .descriptor = descriptor};
    if (sees_faults && !kernel_has_single_shot(tripwire))
        tripwire_release(tripwire);
    tripwire->head = NOT_ARMED;
}

void tripwire_release(struct tripwire *tripwire)
{
    if (tripwire->is_mapped)
        perf_unmap(tripwire->page, tripwire->sees_faults);
    tripwire_init_constant(tripwire, false);
}

static void learn_from_trip(struct tripwire *tripwire, uint32_t marker)
{
    bool was_worthwhile = marker - tripwire->armed_at >= WORTHWHILE_MARKERS;
    tripwire->patience = was_worthwhile ? 0 : MIN(2 * tripwire->patience + 2, MOST_PATIENCE);
    tripwire->calm_reads = 0;
    tripwire->head = NOT_ARMED;
}

void tripwire_reset(struct tripwire *tripwire, uint32_t lock, uint32_t marker)
{
    if (!tripwire->is_mapped || tripwire_is_quiet(tripwire))
        return;
    tripwire->lock = lock;
    if (!tripwire->sees_faults) {
        tripwire->head = 0;
        return;
    }
    if (tripwire->head != NOT_ARMED)
        learn_from_trip(tripwire, marker);
    if (tripwire->calm_reads >= tripwire->patience && arm(tripwire))
        tripwire->armed_at = marker;
}
