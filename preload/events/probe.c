#include "events/probe.h"

#include "base/out.h"
#include "base/sys.h"

#include <errno.h>
#include <sys/ioctl.h>

enum { MAX_KEPT = 32 };

/* Descriptors kept so that the kernel does not undo its set-up just before we need it again. */
struct probes {
    int fds[MAX_KEPT];
    size_t count;
};

static long open_event(struct perf_event_attr attr, long leader, bool is_disabled)
{
    attr.disabled = is_disabled;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return sys_call(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static bool can_keep(struct machine *machine)
{
    if (!machine->probes)
        machine->probes = ARENA_NEW(machine->arena, struct probes, 1);
    return machine->probes && machine->probes->count < MAX_KEPT;
}

static void keep_or_close(struct machine *machine, long fd, bool is_worth_keeping)
{
    if (is_worth_keeping && can_keep(machine))
        machine->probes->fds[machine->probes->count++] = (int)fd;
    else
        sys_call(SYS_close, fd);
}

void probes_close(struct probes *probes)
{
    while (probes && probes->count)
        sys_call(SYS_close, probes->fds[--probes->count]);
}

static void restrict_to_user(struct perf_event_attr *attr)
{
    attr->exclude_kernel = attr->exclude_hv = true;
}

static struct perf_event_attr plain_attr(uint32_t type, uint64_t config)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr), .type = type, .config = config};
}

static enum perf_access probe_access(struct machine *machine)
{
    if (machine->is_access_known)
        return machine->access;
    struct perf_event_attr attr = plain_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    long fd = open_event(attr, -1, true);
    machine->access = PERF_FULL;
    if (fd == -EACCES || fd == -EPERM) {
        restrict_to_user(&attr);
        fd = open_event(attr, -1, true);
        machine->access = PERF_USER_ONLY;
    }
    if (fd < 0)
        machine->access = PERF_DENIED, machine->denial = fd;
    else
        keep_or_close(machine, fd, true);
    machine->is_access_known = true;
    return machine->access;
}

static const char *explain_denial(struct machine *machine)
{
    uint64_t level = 0;
    long error = machine->denial;
    long found = file_read_number("/proc/sys/kernel/perf_event_paranoid", &level);
    if (error == -ENOSYS && found == -ENOENT)
        return "this kernel has no perf events; use one built with CONFIG_PERF_EVENTS";
    if (error == -EPERM || error == -ENOSYS)
        return "a seccomp filter denies perf_event_open, as containers do; start the container "
               "with `--cap-add PERFMON`";
    if (error == -EACCES && level > 2)
        return arena_format(machine->arena,
                            "perf is denied by kernel.perf_event_paranoid=%lu; lift that with %s",
                            level, KERNEL_COUNTING_REMEDY);
    if (error == -EACCES)
        return "perf is denied; try " KERNEL_COUNTING_REMEDY
               ", then the SELinux or AppArmor policy";
    return arena_format(machine->arena, "perf_event_open fails: %s%s", sys_error_text(error),
                        error == -EMFILE ? "; raise `ulimit -n`" : "");
}

static bool means_absent(long error)
{
    return error == -ENOENT || error == -ENODEV || error == -EOPNOTSUPP;
}

const char *probe_hardware_obstacle(struct machine *machine)
{
    if (probe_access(machine) == PERF_DENIED)
        return explain_denial(machine);
    if (!machine->is_pmu_known) {
        struct perf_event_attr attr = plain_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
        restrict_to_user(&attr);
        long fd = open_event(attr, -1, true);
        if (fd >= 0)
            keep_or_close(machine, fd, true);
        machine->lacks_pmu = means_absent(fd);
        machine->is_pmu_known = true;
    }
    return machine->lacks_pmu ? "this VM or machine has no PMU; hardware events need bare metal or "
                                "a VM with its virtual PMU turned on"
                              : NULL;
}

static const char *explain_failure(struct machine *machine, const struct candidate *candidate,
                                   long error)
{
    const struct perf_event_attr *attr = candidate_attr(candidate);
    bool is_refused = means_absent(error) || error == -EINVAL;
    if (error == -EACCES || error == -EPERM ||
        (error == -EINVAL && candidate->is_narrowed && !candidate->cores &&
         attr->type >= PERF_TYPE_MAX))
        return "counting it needs more privilege; try " KERNEL_COUNTING_REMEDY " or root";
    if (candidate->cores && is_refused)
        return "this CPU or hypervisor does not offer it; `pmcinject list` shows what it has";
    if (attr->type == PERF_TYPE_BREAKPOINT && is_refused)
        return "the CPU cannot watch that; align the address to the length, and on x86 use w, rw "
               "or x";
    if (error == -EINVAL && candidate->modifiers[0])
        return "its PMU does not accept that; try it without modifiers";
    return arena_format(machine->arena, "the kernel refuses it (%s)%s", sys_error_text(error),
                        error == -EMFILE ? "; raise `ulimit -n`"
                                         : "; `pmcinject list` shows what can be counted");
}

/* Returns 0, or -errno. */
static long open_alone(struct machine *machine, const struct candidate *candidate, size_t core)
{
    struct perf_event_attr attr = candidate->event.attr[core], slots = attr;
    slots.config = INTEL_SLOTS_CONFIG;
    long leader = candidate_needs_slots(candidate) ? open_event(slots, -1, true) : -1;
    long fd = open_event(attr, MAX(leader, -1), leader < 0);
    if (fd >= 0) /* even a disabled breakpoint would hold on to its register */
        keep_or_close(machine, fd, attr.type == PERF_TYPE_TRACEPOINT);
    if (leader >= 0)
        sys_call(SYS_close, leader);
    return MIN(fd, 0);
}

/* On a hybrid CPU it is enough that one type of core has the event. */
static const char *open_variants(struct machine *machine, struct candidate *candidate)
{
    long error = 0;
    unsigned wanted = candidate->cores ?: 1, opened = 0;
    for (size_t core = 0; core < MAX_CORE_TYPES; core++) {
        long result = wanted >> core & 1 ? open_alone(machine, candidate, core) : 1;
        opened |= (result == 0) << core;
        error = MIN(result, 0) ?: error;
    }
    if (!opened || (error && !means_absent(error) && error != -EINVAL))
        return explain_failure(machine, candidate, error);
    candidate->cores &= opened;
    candidate->is_partial = candidate->cores && candidate->cores != machine_all_cores(machine);
    return NULL;
}

/* Whether the kernel's own accounting has the number that the name asks for. */
static bool rusage_has(const struct candidate *candidate)
{
    const struct perf_event_attr *attr = candidate_attr(candidate);
    if (candidate->event.kind == EVENT_CPU_TIME)
        return true;
    return candidate->event.kind < EVENT_MIGRATIONS && !attr->exclude_kernel &&
           (!attr->exclude_user || candidate->is_kernel_only);
}

static void narrow(struct candidate *candidate)
{
    for (size_t core = 0; core < MAX_CORE_TYPES; core++)
        restrict_to_user(&candidate->event.attr[core]);
    candidate->is_narrowed = candidate->event.kind != EVENT_CPU_TIME;
}

static const char *probe_perf(struct machine *machine, struct candidate *candidate)
{
    const struct perf_event_attr *attr = candidate_attr(candidate);
    if (candidate->is_kernel_only && attr->exclude_kernel)
        return "it happens in the kernel, so in user space it would always read 0; leave out :u";
    if (probe_access(machine) == PERF_DENIED)
        return explain_denial(machine);
    const char *obstacle = candidate->cores ? probe_hardware_obstacle(machine) : NULL;
    if (obstacle)
        return obstacle;
    if (machine->access == PERF_USER_ONLY && !attr->exclude_kernel) {
        bool names_kernel = attr->exclude_user || strchr(candidate->modifiers, 'k');
        if (candidate->is_kernel_only || names_kernel)
            return "this user may not count in the kernel; allow it with " KERNEL_COUNTING_REMEDY;
        narrow(candidate);
    }
    /* Closing a tracepoint takes 50 ms, so one that could not be kept open is not tried. */
    if (attr->type == PERF_TYPE_TRACEPOINT && (machine->trusts_tracepoints || !can_keep(machine)))
        return NULL;
    /* The others are software events that every kernel has. */
    return candidate->event.kind == EVENT_GROUPED ? open_variants(machine, candidate) : NULL;
}

void probe_event(struct machine *machine, struct candidate *candidate, enum source_choice choice)
{
    struct event_label *label = &candidate->event.label;
    bool has_fallback = rusage_has(candidate);
    if (has_fallback && choice == SOURCE_CHOICE_RUSAGE) {
        label->source = SOURCE_RUSAGE;
        return;
    }
    const char *problem = probe_perf(machine, candidate);
    const struct perf_event_attr *attr = candidate_attr(candidate);
    if (problem && has_fallback)
        label->source = SOURCE_RUSAGE;
    else if (problem)
        candidate->problem = problem;
    else if (candidate->event.kind != EVENT_CPU_TIME) /* the clocks ignore the exclude bits */
        label->scope = attr->exclude_kernel ? SCOPE_USER
                       : attr->exclude_user ? SCOPE_KERNEL
                                            : SCOPE_ALL;
}

enum trial { TRIAL_REFUSED, TRIAL_IDLE, TRIAL_RAN };

static bool runs(long leader)
{
    struct {
        uint64_t count, enabled, running;
    } reading = {0};
    sys_call(SYS_ioctl, leader, PERF_EVENT_IOC_ENABLE, 0);
    sys_call(SYS_read, leader, &reading, sizeof reading);
    return reading.running > 0 || reading.enabled == 0;
}

/* With `spare`, the leader starts enabled, as Arm's driver leaves a disabled one out of its sums.
 */
static enum trial try_group(struct candidate *const *members, size_t count, size_t core,
                            const struct perf_event_attr *spare)
{
    long fds[MAX_GROUP_SIZE + 1] = {-1};
    size_t wanted = count + (spare != NULL), opened = 0;
    for (; opened < wanted; opened++) {
        const struct perf_event_attr *attr =
            opened < count ? &members[opened]->event.attr[core] : spare;
        if ((fds[opened] = open_event(*attr, fds[0], opened == 0 && !spare)) < 0)
            break;
    }
    enum trial trial = opened < wanted ? TRIAL_REFUSED : runs(fds[0]) ? TRIAL_RAN : TRIAL_IDLE;
    while (opened)
        sys_call(SYS_close, fds[--opened]);
    return trial;
}

/* Whether the group would fit beside the NMI watchdog, which counts cycles. */
static bool leaves_a_counter(struct machine *machine, struct candidate *const *members,
                             size_t count, size_t core)
{
    uint64_t pmu = (uint64_t)machine->cores[core].type << PERF_PMU_TYPE_SHIFT;
    struct perf_event_attr cycles = plain_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES | pmu);
    restrict_to_user(&cycles);
    return try_group(members, count, core, &cycles) != TRIAL_REFUSED;
}

/*
 * The kernel checks a group against an empty PMU, so one can open and yet never get its counters.
 * Only running it tells, and that works just for the type of core that this thread is on.
 */
bool probe_group(struct machine *machine, struct candidate *const *members, size_t count)
{
    unsigned cores = members[0]->cores;
    bool is_hybrid = cores && machine_core_count(machine) > 1, has_run = false;
    for (size_t core = 0; core < MAX_CORE_TYPES; core++) {
        if (!((cores ?: 1) >> core & 1))
            continue;
        enum trial trial = try_group(members, count, core, NULL);
        if (trial == TRIAL_REFUSED ||
            (trial == TRIAL_IDLE &&
             !(is_hybrid && leaves_a_counter(machine, members, count, core))))
            return false;
        has_run |= trial == TRIAL_RAN;
    }
    return has_run || members[0]->is_partial;
}
