#include "events/generic.h"

#include "base/out.h"

#define SOFTWARE(config, kind) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, kind, false
#define IN_KERNEL(config, kind) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config, kind, true
#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config, EVENT_GROUPED, false

const struct generic_event generic_events[] = {
    {"task-clock", "", SOFTWARE(TASK_CLOCK, EVENT_CPU_TIME), "Time on a CPU"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS, EVENT_FAULTS), "Page faults"},
    {"context-switches", "cs", IN_KERNEL(CONTEXT_SWITCHES, EVENT_SWITCHES),
     "Times that the thread gave up or lost its CPU"},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core cycles"},
    {"instructions", "", HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branch instructions"},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES), "Mispredicted branches"},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES),
     "Cache accesses; the level depends on the CPU"},
    {"cache-misses", "", HARDWARE(CACHE_MISSES), "Cache misses; the level depends on the CPU"},
    {"ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal frequency"},
    {"bus-cycles", "", HARDWARE(BUS_CYCLES), "Bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end delivered nothing"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end accepted nothing"},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK, EVENT_CPU_TIME), "Time on a CPU, by that CPU's clock"},
    {"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN, EVENT_MINOR_FAULTS),
     "Page faults served from memory"},
    {"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ, EVENT_MAJOR_FAULTS),
     "Page faults that waited for storage"},
    {"cpu-migrations", "migrations", IN_KERNEL(CPU_MIGRATIONS, EVENT_MIGRATIONS),
     "Moves to another CPU"},
    {"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS, EVENT_GROUPED),
     "Unaligned accesses that the kernel fixed up"},
    {"emulation-faults", "", SOFTWARE(EMULATION_FAULTS, EVENT_GROUPED),
     "Instructions that the kernel emulated"},
    {"cgroup-switches", "", IN_KERNEL(CGROUP_SWITCHES, EVENT_GROUPED),
     "Context switches to a task in another cgroup"},
};
const size_t generic_event_count = LENGTH_OF(generic_events);

const struct generic_event *generic_find(const char *name)
{
    for (size_t i = 0; name[0] && i < generic_event_count; i++)
        if (same_name(name, generic_events[i].name) || same_name(name, generic_events[i].alias))
            return &generic_events[i];
    return NULL;
}

const struct generic_event *generic_find_by_attr(const struct perf_event_attr *attr)
{
    for (size_t i = 0; i < generic_event_count; i++)
        if (attr->type == generic_events[i].type &&
            (attr->config & PERF_HW_EVENT_MASK) == generic_events[i].config)
            return &generic_events[i];
    return NULL;
}

void cache_event_get(size_t number, struct cache_event *event)
{
    /* In the order of the kernel's enums. */
    static const char caches[][2][28] = {
        {"L1-dcache", "Level 1 data cache"},
        {"L1-icache", "Level 1 instruction cache"},
        {"LLC", "Last-level cache"},
        {"dTLB", "Data TLB"},
        {"iTLB", "Instruction TLB"},
        {"branch", "Branch predictor"},
        {"node", "NUMA node"},
    };
    static const char operations[][2][16] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    size_t cache = number / 6, operation = number / 2 % 3, result = number % 2;
    format_into(event->name, CACHE_TEXT_SIZE, "%s-%s", caches[cache][0],
                operations[operation][result]);
    format_into(event->description, CACHE_TEXT_SIZE, "%s: %s", caches[cache][1],
                operations[operation][result]);
    event->config = cache | operation << 8 | result << 16;
}

bool cache_event_find(const char *name, struct cache_event *event)
{
    for (size_t i = 0; i < CACHE_EVENT_COUNT; i++) {
        cache_event_get(i, event);
        if (same_name(name, event->name))
            return true;
    }
    return false;
}
