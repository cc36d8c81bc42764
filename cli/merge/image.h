/* One program image of one process: the unit that reports. */
#pragma once

#include "report/report.h"

struct image {
    const char *run;
    struct report_process process;
    struct image *next;
    bool is_left_out; /* a launcher beside ranks: it lends its command and its ending, but no
                         figures */
};

/* Whether two reports are from one image, so that the later one replaces the earlier. */
bool image_is_same(const struct image *a, const struct image *b);
uint64_t image_hash(const struct image *image);

/* Whether it is mpiexec, srun or one of their kind. */
bool process_is_launcher(const struct report_process *process);

/* Whether it died of a signal that stands for a fault in the program. */
bool process_crashed(const struct report_process *process);

/* Takes over the ending of `from` if that says more clearly that something went wrong. */
void process_take_worse_ending(struct report_process *into, const struct report_process *from);
