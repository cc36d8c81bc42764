/* Finds what markers cost by running empty ones: to take out of the counts, and for the report. */
#pragma once

#include "threads/thread.h"

/* Call on a thread that has just warmed up. With `for_report`, it also times a pair. */
void calibration_run(struct thread *thread, bool for_report);
