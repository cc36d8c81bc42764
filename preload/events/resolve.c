#include "events/resolve.h"

#include "base/out.h"
#include "events/builtin.h"
#include "events/generic.h"
#include "events/pfm.h"
#include "events/probe.h"
#include "events/sysfs.h"
#include "events/tracepoint.h"

#include <linux/hw_breakpoint.h>

/* Each way of resolving returns whether the name is of its sort, and may then set a problem. */
typedef bool resolver(struct machine *machine, struct candidate *candidate);

static bool is_generic_hardware(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Gives one type of core the generic or raw event in `attr`. */
static void place_on_core(struct machine *machine, struct candidate *candidate, size_t core,
                          struct perf_event_attr attr)
{
    bool is_hybrid = machine_core_count(machine) > 1;
    if (!is_generic_hardware(&attr))
        attr.type = machine->cores[core].type;
    else if (is_hybrid)
        attr.config |= (uint64_t)machine->cores[core].type << PERF_PMU_TYPE_SHIFT;
    candidate->event.attr[core] = attr;
    candidate->cores |= 1U << core;
}

static void place_on_all_cores(struct machine *machine, struct candidate *candidate,
                               struct perf_event_attr attr)
{
    for (size_t core = 0; core < machine_core_count(machine); core++)
        place_on_core(machine, candidate, core, attr);
}

/* Takes an attribute of any type, however it was spelled, and finds out what it stands for. */
static void adopt(struct machine *machine, struct candidate *candidate, struct perf_event_attr attr)
{
    const struct generic_event *generic = generic_find_by_attr(&attr);
    candidate->event.attr[0] = attr;
    if (generic) {
        candidate->generic_name = generic->name;
        candidate->is_kernel_only = generic->is_kernel_only;
        candidate->event.kind = generic->kind;
        candidate->event.label.description = generic->description;
        candidate->event.label.unit = generic->kind == EVENT_CPU_TIME ? "ns" : "";
    } else if (attr.type == PERF_TYPE_SOFTWARE || attr.type == PERF_TYPE_TRACEPOINT) {
        candidate->is_kernel_only = true;
        if (attr.type == PERF_TYPE_SOFTWARE)
            candidate->problem = "this software event counts nothing; see `pmcinject list`";
    }
    if (is_generic_hardware(&attr))
        place_on_all_cores(machine, candidate, attr);
    if (attr.type != PERF_TYPE_RAW && attr.type < PERF_TYPE_MAX)
        return;
    for (size_t core = 0; core < machine_core_count(machine) && !candidate->cores; core++)
        if (attr.type == machine->cores[core].type || attr.type == PERF_TYPE_RAW)
            place_on_core(machine, candidate, core, attr);
}

static bool encode_generic(const char *name, struct perf_event_attr *attr)
{
    const struct generic_event *generic = generic_find(name);
    if (generic)
        *attr = (struct perf_event_attr){.type = generic->type, .config = generic->config};
    return generic;
}

static bool encode_raw(const char *name, struct perf_event_attr *attr)
{
    uint64_t config;
    if (name[0] != 'r' || !span_to_u64(span_of(name + 1), 16, &config) || same_name(name, "read"))
        return false;
    *attr = (struct perf_event_attr){.type = PERF_TYPE_RAW, .config = config};
    return true;
}

static bool resolve_generic(struct machine *machine, struct candidate *candidate)
{
    struct perf_event_attr attr;
    bool is_generic = encode_generic(candidate->base, &attr);
    if (is_generic)
        adopt(machine, candidate, attr);
    return is_generic;
}

static bool resolve_cache(struct machine *machine, struct candidate *candidate)
{
    struct cache_event cache;
    if (!cache_event_find(candidate->base, &cache))
        return false;
    adopt(machine, candidate,
          (struct perf_event_attr){.type = PERF_TYPE_HW_CACHE, .config = cache.config});
    candidate->generic_name = span_copy(span_of(cache.name), machine->arena);
    candidate->event.label.description = span_copy(span_of(cache.description), machine->arena);
    return true;
}

static bool resolve_raw(struct machine *machine, struct candidate *candidate)
{
    struct perf_event_attr attr;
    if (!encode_raw(candidate->base, &attr))
        return false;
    place_on_all_cores(machine, candidate, attr);
    candidate->event.label.description = "Raw event of the core PMU";
    return true;
}

/* 0 if a letter is none of r, w and x. */
static uint32_t breakpoint_type(struct span access)
{
    uint32_t type = access.length ? 0 : HW_BREAKPOINT_RW;
    for (size_t i = 0; i < access.length; i++) {
        static const char letters[] = "rwx"; /* in the order of their bits */
        const char *letter = strchr(letters, access.start[i]);
        if (!letter)
            return 0;
        type |= 1U << (letter - letters);
    }
    return type;
}

static bool resolve_breakpoint(struct machine *machine, struct candidate *candidate)
{
    (void)machine;
    if (strncmp(candidate->base, "mem:", 4) != 0)
        return false;
    struct span access = span_of(candidate->base + 4), length_text = span_take(&access, ":");
    struct span address_text = span_take(&length_text, "/");
    uint32_t type = breakpoint_type(access);
    uint64_t address, length = HW_BREAKPOINT_LEN_4;
#ifdef __x86_64__
    length = type == HW_BREAKPOINT_X ? sizeof(long) : length;
#endif
    if (!span_to_u64(address_text, 10, &address) || !type ||
        (length_text.length && !span_to_u64(length_text, 10, &length)))
        candidate->problem = "write a breakpoint as mem:0xADDRESS[/LENGTH][:r, w, rw or x]";
    candidate->event.attr[0] = (struct perf_event_attr){
        .type = PERF_TYPE_BREAKPOINT, .bp_type = type, .bp_addr = address, .bp_len = length};
    candidate->event.label.description = "Accesses to a watched address";
    return true;
}

static const char *encode_for_core(struct machine *machine, struct candidate *candidate,
                                   size_t core, struct span terms)
{
    struct perf_event_attr attr = {0};
    const struct generic_event *generic = generic_find(span_copy(terms, machine->arena));
    if (generic && generic->type == PERF_TYPE_HARDWARE) { /* cpu_core/cycles/, as perf prints it */
        attr.config = generic->config;
        place_on_core(machine, candidate, core, attr);
        candidate->generic_name = generic->name;
        return NULL;
    }
    const char *problem = sysfs_encode(machine->arena, machine->cores[core].pmu, terms, &attr,
                                       &candidate->event.label);
    if (!problem)
        place_on_core(machine, candidate, core, attr);
    return problem;
}

/* `cpu` stands for every core PMU, whatever the kernel calls them. */
static const char *encode_for_cpu(struct machine *machine, struct candidate *candidate,
                                  struct span terms)
{
    const char *problem = NULL;
    for (size_t core = 0; core < machine_core_count(machine); core++)
        problem = encode_for_core(machine, candidate, core, terms) ?: problem;
    return candidate->cores ? NULL : probe_hardware_obstacle(machine) ?: problem;
}

static const char *encode_for_pmu(struct machine *machine, struct candidate *candidate,
                                  const char *pmu, struct span terms)
{
    candidate->event.label.description = arena_format(machine->arena, "Event of the %s PMU", pmu);
    if (strcmp(pmu, "cpu") == 0)
        return encode_for_cpu(machine, candidate, terms);
    for (size_t core = 0; core < machine_core_count(machine); core++)
        if (strcmp(pmu, machine->cores[core].pmu) == 0)
            return encode_for_core(machine, candidate, core, terms);
    struct perf_event_attr attr = {0};
    const char *problem = sysfs_pmu_obstacle(machine->arena, pmu);
    problem = problem ?: sysfs_encode(machine->arena, pmu, terms, &attr, &candidate->event.label);
    if (!problem)
        adopt(machine, candidate, attr);
    return problem ?: candidate->problem;
}

static bool resolve_terms(struct machine *machine, struct candidate *candidate)
{
    struct span rest = span_of(candidate->base), pmu = span_take(&rest, "/");
    if (pmu.start[pmu.length] != '/')
        return false;
    struct span terms = span_take(&rest, "/");
    if (terms.start[terms.length] != '/' || rest.length)
        candidate->problem = "write it as pmu/terms/, followed by nothing but the modifiers u or k";
    else
        candidate->problem =
            encode_for_pmu(machine, candidate, span_copy(pmu, machine->arena), terms);
    return true;
}

/*
 * Follows a built-in name until it reaches a generic event, a raw one or one in sysfs. The last
 * description on the way is the most exact.
 */
static void follow_definition(struct machine *machine, struct candidate *candidate, size_t core)
{
    struct meaning meaning;
    struct perf_event_attr attr;
    struct span description = span_of("Event of the core PMU");
    const char *name = candidate->base;
    while (builtin_find(machine, core, BUILTIN_EVENTS, name, &meaning)) {
        name = span_copy(meaning.text, machine->arena);
        description = meaning.description.length ? meaning.description : description;
    }
    if (name == candidate->base)
        return;
    if (!candidate->cores)
        candidate->event.label.description = span_copy(description, machine->arena);
    if (generic_find(name))
        candidate->generic_name = generic_find(name)->name;
    if (encode_generic(name, &attr) || encode_raw(name, &attr))
        place_on_core(machine, candidate, core, attr);
    else if (sysfs_has_event(machine->cores[core].pmu, name))
        encode_for_core(machine, candidate, core, span_of(name));
}

static bool resolve_builtin(struct machine *machine, struct candidate *candidate)
{
    for (size_t core = 0; core < machine_core_count(machine); core++)
        follow_definition(machine, candidate, core);
    return candidate->cores;
}

static bool resolve_tracepoint(struct machine *machine, struct candidate *candidate)
{
    (void)machine;
    return strchr(candidate->base, ':') && tracepoint_resolve(candidate);
}

/* A name in some PMU's events folder, such as tsc or topdown-retiring. */
static bool resolve_sysfs_name(struct machine *machine, struct candidate *candidate)
{
    const char *pmu = NULL;
    for (size_t core = 0; core < machine_core_count(machine); core++)
        pmu = sysfs_has_event(machine->cores[core].pmu, candidate->base) ? "cpu" : pmu;
    pmu = pmu ?: sysfs_find_pmu(machine->arena, candidate->base);
    if (pmu)
        candidate->problem = encode_for_pmu(machine, candidate, pmu, span_of(candidate->base));
    return pmu;
}

/* Whether a built-in definition or formula of this sort uses the name. */
static bool is_builtin_name(struct machine *machine, const char *name, bool is_portable)
{
    for (const struct ini_entry *entry = builtin_entries(machine); entry; entry = entry->next) {
        if (builtin_is_common(entry) == is_portable && same_name(entry->name, name))
            return true;
        if (is_portable || !builtin_is_kind(entry, BUILTIN_METRICS))
            continue;
        for (struct span rest = meaning_of(entry->value).text, used;
             metric_take_event(&rest, &used);)
            if (span_is(used, name))
                return true;
    }
    return false;
}

static bool mark_undefined(struct machine *machine, struct candidate *candidate)
{
    candidate->problem = probe_hardware_obstacle(machine);
    candidate->is_undefined = !candidate->problem;
    if (candidate->is_undefined)
        candidate->problem = arena_format(
            machine->arena, "it is not defined for this CPU (%s); `pmcinject list` shows what is",
            machine_identity(machine, 0));
    return true;
}

/* A preset or portable name that only other CPUs have. libpfm4 need not be asked. */
static bool resolve_missing_portable(struct machine *machine, struct candidate *candidate)
{
    return is_builtin_name(machine, candidate->base, true) && mark_undefined(machine, candidate);
}

static bool resolve_missing_native(struct machine *machine, struct candidate *candidate)
{
    return is_builtin_name(machine, candidate->base, false) && mark_undefined(machine, candidate);
}

static bool resolve_vendor_name(struct machine *machine, struct candidate *candidate)
{
    struct perf_event_attr attr = {0};
    if (!pfm_resolve(machine, candidate->base, &attr, &candidate->event.label, &candidate->problem))
        return false;
    if (!candidate->problem)
        adopt(machine, candidate, attr);
    bool is_other_pmu = attr.type >= PERF_TYPE_MAX && !candidate->cores;
    const char *pmu = is_other_pmu ? sysfs_pmu_of_type(machine->arena, attr.type) : NULL;
    if (pmu)
        candidate->problem = sysfs_pmu_obstacle(machine->arena, pmu);
    return true;
}

/* A list of letters names all that is counted: u, k and h, or G and H. */
static void apply_modifiers(struct perf_event_attr *attr, const char *modifiers)
{
    attr->size = sizeof *attr;
    if (strpbrk(modifiers, "ukh")) {
        attr->exclude_user = !strchr(modifiers, 'u');
        attr->exclude_kernel = !strchr(modifiers, 'k');
        attr->exclude_hv = !strchr(modifiers, 'h');
    }
    if (strpbrk(modifiers, "GH")) {
        attr->exclude_guest = !strchr(modifiers, 'G');
        attr->exclude_host = !strchr(modifiers, 'H');
    }
}

bool resolve_event(struct machine *machine, struct candidate *candidate)
{
    /* The cheap ones first: a vendor's name loads libpfm4. */
    static resolver *const resolvers[] = {
        resolve_generic,    resolve_raw,         resolve_breakpoint,     resolve_terms,
        resolve_cache,      resolve_tracepoint,  resolve_builtin,        resolve_missing_portable,
        resolve_sysfs_name, resolve_vendor_name, resolve_missing_native,
    };
    candidate->event.kind = EVENT_GROUPED;
    candidate->event.label.unit = candidate->event.label.description = "";
    size_t i = 0;
    while (i < LENGTH_OF(resolvers) && !resolvers[i](machine, candidate))
        i++;
    for (size_t core = 0; core < MAX_CORE_TYPES; core++)
        apply_modifiers(&candidate->event.attr[core], candidate->modifiers);
    if (candidate->event.attr[0].exclude_user && candidate->event.attr[0].exclude_kernel)
        candidate->problem = "it would count neither user space nor the kernel; add u or k";
    return i < LENGTH_OF(resolvers);
}
