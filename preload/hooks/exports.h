/* The functions behind pmcinject.h, which documents them. It must not declare them itself. */
#pragma once

#include "base/macros.h"
#include "pmcinject.h"

EXPORT void pmcinject_begin(const char *name);
EXPORT void pmcinject_end(const char *name);
EXPORT int pmcinject_read(uint64_t *values, int capacity);
EXPORT int pmcinject_event_count(void);
EXPORT int pmcinject_event_index(const char *event);
EXPORT int pmcinject_event_info(int index, struct pmc_event *event);
EXPORT int pmcinject_dropped(int index, const char **name, const char **reason);
EXPORT int pmcinject_warm_up(void);
EXPORT int pmcinject_region_result(const char *name, struct pmc_result *result);
EXPORT int pmcinject_region_counts(const char *name, uint64_t *totals, uint64_t *last,
                                   int capacity);
EXPORT int pmcinject_region_metric(const char *name, const char *metric, double *value);
EXPORT void pmcinject_region_reset(const char *name);
EXPORT void pmcinject_pause(void);
EXPORT void pmcinject_resume(void);
EXPORT int pmcinject_report(void);
