/* Reads one count, or one event's statistics in a region. */
#pragma once

#include "read/cursor.h"
#include "report/stats.h"

void count_read(struct cursor *cursor, struct count *count);
void count_read_share(struct cursor *cursor, struct count *count);
void count_set_share(struct count *count, double share);

/*
 * Makes a sum's running share the mean of its parts', by their time. A count that has no share
 * takes that of `whole`, or is exact if that is NULL.
 */
void count_weigh(struct count *count, const struct count *whole, uint64_t ns);

/* The second step follows once the region's calls are known. A spread's deviation is a sample's. */
void stats_read(struct cursor *cursor, struct stats *stats);
void stats_complete(struct stats *stats, struct arena *arena, uint64_t calls, bool is_spread);
