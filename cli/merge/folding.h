/* Rows of threads or programs from many reports, added together by name. */
#pragma once

#include "report/report.h"

/* Set the arena and the number of events; the rest starts zeroed. */
struct folding {
    struct arena *arena;
    size_t event_count;
    bool borrows_regions; /* there is only one report, and it lasts */
    struct report_thread *first, *last;
    struct table by_name;
    size_t row_count, report_number;
};

/* Call it before each report's rows: its n-th row of a name joins the n-th of the other reports. */
void folding_next_report(struct folding *folding);

/* Adds the row under `name`. Past 1,024 rows, new ones of later reports share one row. */
void folding_add(struct folding *folding, const char *name, const struct report_thread *row);
