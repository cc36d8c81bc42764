/* The reports in a file, one at a time: a JSON file has one, a JSON Lines file any number. */
#pragma once

#include "read/cursor.h"

enum part {
    PART_SCHEMA,
    PART_RUN,
    PART_SEQUENCE,
    PART_PROCESS,
    PART_EVENTS,
    PART_FORMULAS,
    PART_DROPPED,
    PART_WARNINGS,
    PART_ADVICE,
    PART_MARKER_COST,
    PART_COUNTS,
    PART_METRICS,
    PART_REGIONS,
    PART_THREADS,
    PART_MERGED,
    PART_COUNT
};

/* The text of one report, and where it is, so that it need not be kept. */
struct document {
    const char *path;
    int fd; /* of a copy, where the file cannot be read twice; else -1 */
    uint64_t offset, line;
    const char *text;
    uint32_t size;
    struct {
        uint32_t start, size; /* size 0: missing */
    } parts[PART_COUNT];      /* the values of its members */
};

/* Where a scan of a file stands. Zeroed, it starts at the beginning. */
struct scan {
    uint64_t offset, lines;
    size_t whole_count, cut_count;
    bool is_growing; /* set by the caller: an unfinished last report is left for the next scan */
};

/* Returns false, after saying why, to stop the scan. The document's text does not outlast the call.
 */
typedef bool document_visitor(void *context, const struct document *document);

/*
 * Visits each whole report from where `scan` stands. One that was cut short is counted and passed
 * over. False, after a message that names the file and the cause, if it is no file of reports.
 */
bool documents_scan(const char *path, struct scan *scan, document_visitor *visit, void *context);

/* Reads a visited document's text again, into the arena. False after a message. */
bool document_reload(struct document *document, struct arena *arena);

/* Puts the cursor before that member's value. False if it is missing or null, or after a mistake.
 */
bool document_seek(const struct document *document, enum part part, struct cursor *cursor);

/* False, after a message with the file and line, if the cursor has met a mistake. */
bool document_check(const struct document *document, const struct cursor *cursor);
