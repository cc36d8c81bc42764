/* The events that PMU drivers describe in sysfs: msr/tsc/, cpu/event=0x3c,umask=0/. */
#pragma once

#include "events/candidate.h"
#include "events/machine.h"

/* Encodes a list of terms for that PMU into `attr`. Returns NULL, or the problem. */
const char *sysfs_encode(struct arena *arena, const char *pmu, struct span terms,
                         struct perf_event_attr *attr, struct event_label *label);

bool sysfs_has_event(const char *pmu, const char *event);

/* The first PMU that has an event of this name, or NULL. */
const char *sysfs_find_pmu(struct arena *arena, const char *event);

/* Why the PMU cannot count for one thread, or NULL. */
const char *sysfs_pmu_obstacle(struct arena *arena, const char *pmu);

/* The name of the PMU with this type, or NULL. */
const char *sysfs_pmu_of_type(struct arena *arena, uint32_t type);

typedef void sysfs_visitor(void *context, const char *pmu, const char *event);

/* Calls `visit` for every named event of every PMU. */
void sysfs_visit_events(sysfs_visitor *visit, void *context);
