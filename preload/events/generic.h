/* The events that the kernel defines for every machine, under perf's names. */
#pragma once

#include "events/plan.h"

/* Texts are held inline: pointers would need relocating at every program's start. */
struct generic_event {
    char name[26], alias[22];
    uint8_t type, config;
    uint8_t kind; /* an enum event_kind */
    bool is_kernel_only;
    char description[60];
};

/* The default events come first, the software ones before the hardware ones. */
enum { DEFAULT_EVENT_COUNT = 7 };
extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* The event with that name or alias, or NULL. */
const struct generic_event *generic_find(const char *name);

/* The entry for a type and config, or NULL. */
const struct generic_event *generic_find_by_attr(const struct perf_event_attr *attr);

/* Cache events are numbered; each is a cache, an operation and a result. */
enum { CACHE_EVENT_COUNT = 42, CACHE_TEXT_SIZE = 64 };

struct cache_event {
    char name[CACHE_TEXT_SIZE], description[CACHE_TEXT_SIZE];
    uint64_t config;
};

void cache_event_get(size_t number, struct cache_event *event);

/* False if no cache event has that name. */
bool cache_event_find(const char *name, struct cache_event *event);
