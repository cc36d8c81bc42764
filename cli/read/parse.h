/* Fills a report from a document, part by part. Memory and mistakes go through the cursor. */
#pragma once

#include "read/rows.h"

/* The run, the sequence and the process. */
void parse_identity(struct cursor *cursor, const struct document *document, struct report *report);

/* The events, and the metrics, not compiled. A formula that cannot be had is NULL. */
struct event_map parse_events(struct cursor *cursor, const struct document *document,
                              struct report *report);

/* All the rest. The report's process and its number of events must be set. */
void parse_body(struct cursor *cursor, const struct document *document, const struct event_map *map,
                struct report *report);

void parse_process(struct cursor *cursor, const json_t *object, struct report_process *process);
