/* The perf_event calls, on descriptors that the host may take from us at any time. */
#pragma once

#include "base/descriptors.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

typedef const volatile struct perf_event_mmap_page perf_page;

/* Gives the attributes of the group's member at that place. */
typedef struct perf_event_attr perf_describe(const void *context, size_t member);

/* Opens and starts a group on the calling thread: all of it or none. Returns 0, or -errno. */
int perf_open_group(struct descriptor *descriptors, size_t count, perf_describe *describe,
                    const void *context);

void perf_close_all(struct descriptor *descriptors, size_t count);

/* False unless exactly `words` arrive: fewer mean that a member has been closed. */
bool perf_read(struct descriptor *descriptor, uint64_t *buffer, size_t words);

/* An ioctl on the event. False if it fails, or the descriptor is no longer ours. */
bool perf_control(struct descriptor *descriptor, unsigned long request, const void *argument);

/* The event's page followed by `data_pages`, read-only; NULL if the kernel refuses. */
perf_page *perf_map(struct descriptor *descriptor, size_t data_pages);
void perf_unmap(perf_page *page, size_t data_pages);

/* Puts a page of zeros where a mapping was before a fork. */
void perf_map_blank(perf_page *page);
