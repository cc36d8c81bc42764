#include "events/machine.h"

#include "base/out.h"
#include "base/sys.h"
#include "base/warnings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

long folder_visit(const char *path, void (*visit)(void *context, const char *name), void *context)
{
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), size;
    if (fd < 0)
        return fd;
    _Alignas(struct dirent64) char entries[1024];
    while ((size = sys_call(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (entry->d_name[0] != '.')
                visit(context, entry->d_name);
            at += entry->d_reclen;
        }
    }
    sys_call(SYS_close, fd);
    return size;
}

long file_read_number(const char *path, uint64_t *value)
{
    char text[32];
    long length = sys_read_file(path, text, sizeof text);
    if (length < 0)
        return length;
    return span_to_u64(span_of(text), 10, value) ? 0 : -EINVAL;
}

bool pmu_read_type(const char *pmu, uint64_t *type)
{
    char path[PATH_SIZE];
    return file_read_number(format_into(path, sizeof path, PMU_FOLDER "/%s/type", pmu), type) == 0;
}

static void add_core_type(struct machine *machine, const char *pmu)
{
    uint64_t type;
    if (!pmu_read_type(pmu, &type))
        return;
    if (machine->core_count == MAX_CORE_TYPES)
        warning_add("hardware events miss the time spent on %s: the limit is %d types of core; "
                    "keep the program off it with taskset",
                    pmu, MAX_CORE_TYPES);
    else
        machine->cores[machine->core_count++] =
            (struct core_type){.pmu = span_copy(span_of(pmu), machine->arena), .type = type};
}

#ifdef __x86_64__

static void find_core_types(struct machine *machine)
{
    add_core_type(machine, "cpu_core");
    if (machine->core_count) {
        add_core_type(machine, "cpu_atom");
        add_core_type(machine, "cpu_lowpower");
    }
}

static const char *read_identity(struct machine *machine, size_t core)
{
    char text[256];
    struct span vendor = span_of("unknown");
    uint64_t family = 0, model = 0;
    long length = sys_read_file("/proc/cpuinfo", text, sizeof text);
    for (struct span rest = {text, MAX(length, 0)}; rest.length && !model;) {
        struct span value = span_take(&rest, "\n"), key = span_trim(span_take(&value, ":"));
        if (span_is(key, "vendor_id"))
            vendor = span_trim(value);
        else if (span_is(key, "cpu family"))
            span_to_u64(span_trim(value), 10, &family);
        else if (span_is(key, "model"))
            span_to_u64(span_trim(value), 10, &model);
    }
    uint64_t has_smt = 0;
    if (span_is(vendor, "GenuineIntel"))
        file_read_number("/sys/devices/system/cpu/smt/active", &has_smt);
    return arena_format(machine->arena, "%.*s-%lx-%lx%s%s%s", SPAN_ARGUMENTS(vendor), family, model,
                        core ? "/" : "", core ? machine->cores[core].pmu : "",
                        has_smt ? "+smt" : "");
}

#else

/* Only a core PMU has this file. */
static bool read_first_cpu(const char *pmu, uint64_t *cpu)
{
    char path[PATH_SIZE], text[32];
    long length = sys_read_file(format_into(path, sizeof path, PMU_FOLDER "/%s/cpus", pmu), text,
                                sizeof text);
    struct span list = {text, MAX(length, 0)};
    return span_to_u64(span_take(&list, ",-"), 10, cpu);
}

static void add_if_core_type(void *machine, const char *pmu)
{
    uint64_t cpu;
    bool is_plausible = strncmp(pmu, "armv", 4) == 0 || strncmp(pmu, "apple", 5) == 0;
    if (is_plausible && read_first_cpu(pmu, &cpu))
        add_core_type(machine, pmu);
}

static void find_core_types(struct machine *machine)
{
    folder_visit(PMU_FOLDER, add_if_core_type, machine);
}

static const char *read_identity(struct machine *machine, size_t core)
{
    char path[PATH_SIZE];
    uint64_t cpu = 0, midr = 0;
    read_first_cpu(machine->cores[core].pmu, &cpu);
    format_into(path, sizeof path, "/sys/devices/system/cpu/cpu%lu/regs/identification/midr_el1",
                cpu);
    file_read_number(path, &midr);
    return arena_format(machine->arena, "arm-%lx-%lx-r%lup%lu", midr >> 24 & 0xff,
                        midr >> 4 & 0xfff, midr >> 20 & 0xf, midr & 0xf);
}

#endif

size_t machine_core_count(struct machine *machine)
{
    if (!machine->core_count)
        find_core_types(machine);
    if (!machine->core_count)
        machine->cores[machine->core_count++] =
            (struct core_type){.pmu = "cpu", .type = PERF_TYPE_RAW};
    return machine->core_count;
}

unsigned machine_all_cores(struct machine *machine)
{
    return (1U << machine_core_count(machine)) - 1;
}

const char *machine_identity(struct machine *machine, size_t core)
{
    machine_core_count(machine);
    if (!machine->cores[core].identity)
        machine->cores[core].identity = read_identity(machine, core);
    return machine->cores[core].identity;
}
