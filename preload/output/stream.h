/*
 * Writing a report to a descriptor without killing or hanging the host. One thread at a time, with
 * signals blocked. The functions return 0, or -errno.
 */
#pragma once

#include "report/report.h"

/* A report on its way out. */
struct delivery {
    const struct report *report;
    enum report_format format;
    struct arena *scratch;
    const char *preface; /* written first, or NULL */
};

/* To a file that nobody else writes. */
int stream_write(int fd, const struct delivery *delivery);

/* To the end of a file, a pipe or a terminal, taking turns with other processes. */
int stream_append(int fd, const struct delivery *delivery);

/* The same for a file of reports alone, open to be read too: it keeps whole lines only. */
int stream_append_line(int fd, const struct delivery *delivery);
