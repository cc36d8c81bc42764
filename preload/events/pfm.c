#include "events/pfm.h"

#include "base/out.h"

#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib.h>

/* As in libpfm4's pfmlib_perf_event.h, which cannot be included beside the kernel's header. */
struct perf_encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

/* pfm_terminate is never called: the host may be using the same copy. */
struct pfm {
    bool is_ready;
    typeof(pfm_get_os_event_encoding) *encode;
    typeof(pfm_get_pmu_info) *pmu_info;
    typeof(pfm_get_event_info) *event_info;
    typeof(pfm_get_event_attr_info) *attribute_info;
    typeof(pfm_get_event_next) *next_event;
    typeof(pfm_strerror) *error_text;
};

static bool load(struct pfm *pfm)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        dlerror(); /* or the host's next call would report our failure */
        return false;
    }
    typeof(pfm_initialize) *initialize = dlsym(library, "pfm_initialize");
    pfm->encode = dlsym(library, "pfm_get_os_event_encoding");
    pfm->pmu_info = dlsym(library, "pfm_get_pmu_info");
    pfm->event_info = dlsym(library, "pfm_get_event_info");
    pfm->attribute_info = dlsym(library, "pfm_get_event_attr_info");
    pfm->next_event = dlsym(library, "pfm_get_event_next");
    pfm->error_text = dlsym(library, "pfm_strerror");
    return initialize && initialize() == PFM_SUCCESS;
}

static struct pfm *loaded(struct machine *machine)
{
    if (!machine->pfm && (machine->pfm = ARENA_NEW(machine->arena, struct pfm, 1)))
        machine->pfm->is_ready = load(machine->pfm);
    return machine->pfm && machine->pfm->is_ready ? machine->pfm : NULL;
}

static bool get_event(struct pfm *pfm, int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm->event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

bool pfm_resolve(struct machine *machine, const char *name, struct perf_event_attr *attr,
                 struct event_label *label, const char **problem)
{
    struct pfm *pfm = loaded(machine);
    struct perf_event_attr encoded = {.size = sizeof encoded};
    struct perf_encoding encoding = {.attr = &encoded};
    pfm_event_info_t event;
    errno = 0; /* it parses numbers without clearing it */
    int result = pfm ? pfm->encode(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding)
                     : PFM_ERR_NOTFOUND;
    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
        return false;
    if (result != PFM_SUCCESS || !get_event(pfm, encoding.index, &event)) {
        *problem = arena_format(
            machine->arena,
            "libpfm4 says: %s; the modifiers are u and k, and `pmcinject list` shows the masks",
            pfm->error_text(result));
        return true;
    }
    /* It would take a word such as `read` for the raw event 0xead. */
    if (event.pmu == PFM_PMU_PERF_EVENT_RAW)
        return false;
    attr->type = encoded.type;
    attr->config = encoded.config;
    attr->config1 = encoded.config1;
    attr->config2 = encoded.config2;
    attr->exclude_user = encoded.exclude_user;
    attr->exclude_kernel = attr->exclude_hv = encoded.exclude_kernel;
    label->description = event.desc ?: "";
    return true;
}

static bool get_core_pmu(struct pfm *pfm, int number, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm->pmu_info(number, pmu) == PFM_SUCCESS && pmu->is_present &&
           pmu->type == PFM_PMU_TYPE_CORE;
}

/* A newer libpfm4 has more PMUs than the header that this was built with. */
enum { PMU_NUMBER_LIMIT = 4 * PFM_PMU_MAX };

const char *pfm_obstacle(struct machine *machine)
{
    struct pfm *pfm = loaded(machine);
    pfm_pmu_info_t pmu;
    for (int number = 0; pfm && number < PMU_NUMBER_LIMIT; number++)
        if (get_core_pmu(pfm, number, &pmu))
            return NULL;
    return pfm ? "the installed libpfm4 does not know this CPU" : "libpfm4 is not installed";
}

static void visit_masks(struct pfm *pfm, const pfm_event_info_t *event, pfm_visitor *visit,
                        void *context)
{
    bool has_masks = false;
    for (int i = 0; i < event->nattrs; i++) {
        char name[PATH_SIZE];
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm->attribute_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        visit(context, format_into(name, sizeof name, "%s:%s", event->name, mask.name),
              mask.desc ?: "");
        has_masks = true;
    }
    if (!has_masks)
        visit(context, event->name, event->desc ?: "");
}

void pfm_visit_events(struct machine *machine, pfm_visitor *visit, void *context)
{
    struct pfm *pfm = loaded(machine);
    pfm_pmu_info_t pmu;
    pfm_event_info_t event;
    for (int number = 0; pfm && number < PMU_NUMBER_LIMIT; number++) {
        if (!get_core_pmu(pfm, number, &pmu))
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm->next_event(index))
            if (get_event(pfm, index, &event))
                visit_masks(pfm, &event, visit, context);
    }
}
