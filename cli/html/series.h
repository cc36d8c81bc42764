/* The interval reports of a merge, for the page's time series. */
#pragma once

#include "merge/merge.h"

/*
 * A JSON object: "regions" has the paths of the longest ones, and "images" the busiest processes
 * that reported more than once. Each of an image's "points" holds a list for the process and one
 * for each of those regions: the wall time so far, then each event's count.
 */
void series_write(struct writer *writer, const struct merged *merged);
