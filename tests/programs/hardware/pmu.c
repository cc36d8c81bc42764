/* The simulated PMU's counters and scheduler. See pmu.h. */
#include "pmu_model.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TURN_NS = 1000000, TOPDOWN_INDEX = (1 << 29) + 1 };

/* An rdpmc with no lfence in the bytes just before it ends the process with this status. */
enum { FENCE_REACH = 12, UNFENCED_STATUS = 99 };

struct event events[MAX_EVENTS];
static struct pmu_tally tally;
static unsigned core_type, first_counter, traps_until_interrupt;
static bool spinning;

long option(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? atol(text) : otherwise;
}

unsigned group_size(const struct event *leader)
{
    unsigned size = 0;
    FOR_EACH_MEMBER(event, leader) size++;
    return size;
}

static uint64_t width_mask(void)
{
    return (1ULL << option("SIM_WIDTH", 48)) - 1;
}

static uint64_t cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void pmu_idle(uint64_t ns)
{
    for (uint64_t end = ns ? cpu_ns() + ns : 0; end && cpu_ns() < end;)
        continue;
}

void publish(struct event *event)
{
    struct perf_event_mmap_page *page = event->page;
    page->lock += 2;
    page->cap_user_rdpmc = option("SIM_RDPMC", 1);
    page->pmc_width = option("SIM_WIDTH", 48);
    page->index = page->cap_user_rdpmc ? event->index : 0;
    page->offset = event->count - (page->index ? event->previous : 0);
    page->time_enabled = event->enabled_ns;
    page->time_running = event->running_ns;
}

/* As in Linux, this leaves `previous` without its sign, so a page published next is 2^width off. */
static void take_in(struct event *event)
{
    event->count += (event->counter - event->previous) & width_mask();
    event->previous = event->counter;
}

/* A counter starts half its range below zero, and interrupts when it gets there. */
static void program(struct event *event)
{
    event->previous = -(width_mask() >> 1);
    event->counter = event->previous & width_mask();
    publish(event);
}

static void add_work(uint64_t amount)
{
    tally.work += amount;
    FOR_EACH_EVENT(event)
    {
        if (event->index)
            event->counter = (event->counter + amount * event->rate) & width_mask();
    }
}

static void advance_time(void)
{
    static uint64_t last;
    uint64_t elapsed = cpu_ns() - last;
    last += elapsed;
    if (spinning)
        add_work(elapsed);
    FOR_EACH_EVENT(event)
    {
        event->enabled_ns += event->leader->is_enabled ? elapsed : 0;
        event->running_ns += event->index ? elapsed : 0;
    }
}

void schedule_out(void)
{
    advance_time();
    FOR_EACH_EVENT(event)
    {
        if (!event->index)
            continue;
        take_in(event);
        event->index = 0;
        publish(event);
    }
}

/* The enabled group of this type of core that comes next after `order`. */
static struct event *next_in_line(uint64_t order)
{
    struct event *next = NULL;
    FOR_EACH_MEMBER(event, event)
    {
        if (event->is_enabled && event->core_type == core_type && event->order > order &&
            (!next || event->order < next->order))
            next = event;
    }
    return next;
}

/* As in Linux, the first group that does not fit also keeps out those behind it. */
void schedule_in(void)
{
    unsigned counters = option("SIM_COUNTERS", 4), wanted = option("SIM_WATCHDOG", 0);
    first_counter++;
    for (struct event *group = next_in_line(0); group; group = next_in_line(group->order)) {
        bool fits = wanted + group_size(group) <= counters;
        FOR_EACH_MEMBER(event, group)
        {
            unsigned number = (first_counter + wanted++) % counters;
            if (fits)
                event->index = event->is_topdown ? TOPDOWN_INDEX : number + 1;
            program(event);
        }
    }
}

void group_update(struct event *leader)
{
    tally.reads++;
    pmu_idle(option("SIM_READ_NS", 0));
    add_work(option("SIM_READ_WORK", 0));
    advance_time();
    FOR_EACH_MEMBER(event, leader)
    {
        if (event->index)
            take_in(event);
    }
}

static uint64_t read_counter(unsigned number)
{
    tally.traps++;
    pmu_idle(option("SIM_TRAP_NS", 0));
    add_work(option("SIM_READ_WORK", 0));
    if (traps_until_interrupt && --traps_until_interrupt == 0) {
        schedule_out();
        schedule_in();
    }
    FOR_EACH_EVENT(event)
    {
        if (event->index == number + 1 && !event->is_topdown)
            return event->counter;
    }
    return 0x5a5a5a5a5a5a & width_mask(); /* someone else's count, or top-down's packed shares */
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || memcmp((void *)registers[REG_RIP], "\x0f\x33", 2) != 0 ||
        !option("SIM_RDPMC", 1))
        _Exit(128 + number);
    if (!memmem((char *)registers[REG_RIP] - FENCE_REACH, FENCE_REACH, "\x0f\xae\xe8", 3))
        _Exit(UNFENCED_STATUS);
    uint64_t value = read_counter(registers[REG_RCX]);
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = value >> 32;
    registers[REG_RIP] += 2;
}

/* By libc's own sigaction, because the library under test hooks that name. */
void catch_rdpmc(void)
{
    __typeof__(sigaction) *install = dlsym(RTLD_NEXT, "sigaction");
    install(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
}

void pmu_work(uint64_t amount)
{
    FOR_EACH_EVENT(event)
    {
        if (!event->index || event->counter > width_mask() >> 1)
            continue;
        take_in(event);
        program(event);
    }
    add_work(amount);
}

void pmu_spin(uint64_t ns)
{
    advance_time();
    spinning = true;
    for (uint64_t done = 0; done < ns; done += TURN_NS) {
        pmu_idle(TURN_NS);
        pmu_rotate();
    }
    spinning = false;
}

void pmu_rotate(void)
{
    static uint64_t last_order = 1ULL << 32;
    struct event *first = next_in_line(0);
    schedule_out();
    if (first)
        first->order = ++last_order;
    schedule_in();
}

void pmu_migrate(unsigned new_core_type)
{
    schedule_out();
    core_type = new_core_type;
    schedule_in();
}

void pmu_interrupt(unsigned nth)
{
    traps_until_interrupt = nth;
}

struct pmu_tally pmu_tally(void)
{
    struct pmu_tally result = tally;
    tally = (struct pmu_tally){0};
    return result;
}
