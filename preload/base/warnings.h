/* The process's warnings, kept for its report. Safe from any thread and in signal handlers. */
#pragma once

#include "base/macros.h"

#include <stddef.h>

enum { WARNINGS_LIMIT = 128, WARNING_SIZE = 512 };

/* Notes a warning, unless the same text is there already. The last one says that more were cut. */
void warning_add(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same for the next list alone, since its cause may pass. For whoever is making the report. */
void warning_add_for_now(const char *format, ...) PRINTF_LIKE(1, 2);

/* Fills `texts` in the order of arrival. Returns how many there are. */
size_t warnings_list(const char *texts[WARNINGS_LIMIT]);

/* The second forgets all that have come since the first returned `count`. */
size_t warnings_count(void);
void warnings_truncate(size_t count);
