/* What has been found out about this machine. Nothing is looked up until an event needs it. */
#pragma once

#include "events/plan.h"

struct core_type {
    const char *pmu; /* its folder in sysfs */
    uint32_t type;
    const char *identity; /* see machine_identity */
    const char *layers;   /* see builtin.h */
};

/* Set `arena` and zero the rest. */
struct machine {
    struct arena *arena;
    struct core_type cores[MAX_CORE_TYPES];
    size_t core_count;

    struct ini_entry *definitions; /* the built-in ones */
    struct pfm *pfm;

    bool is_access_known, is_pmu_known, lacks_pmu;
    enum perf_access access;
    long denial; /* the error behind PERF_DENIED */
    struct probes *probes;
    bool trusts_tracepoints; /* they are taken to open, without trying */
};

/* Fills `cores` on first use. Without a PMU there is still one, on which nothing opens. */
size_t machine_core_count(struct machine *machine);

/* A bit for each core type. */
unsigned machine_all_cores(struct machine *machine);

/* As in GenuineIntel-6-55+smt, GenuineIntel-6-97/cpu_atom, AuthenticAMD-1a-2, arm-41-d0c-r3p1. */
const char *machine_identity(struct machine *machine, size_t core);

/* Calls `visit` for each name in a folder but the hidden ones. Returns 0, or -errno. */
long folder_visit(const char *path, void (*visit)(void *context, const char *name), void *context);

/* Reads a file that holds one number. Returns 0, or -errno. */
long file_read_number(const char *path, uint64_t *value);

/* The number that perf knows a PMU by. False if sysfs has none for that name. */
bool pmu_read_type(const char *pmu, uint64_t *type);

#define PMU_FOLDER "/sys/bus/event_source/devices"
enum { PATH_SIZE = 320 };
