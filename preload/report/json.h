/* The JSON of docs/report.md, in parts, so that the command can add to a merged report. */
#pragma once

#include "report/writer.h"

/* Every member of the report's object, without the braces around them. */
void json_write_members(struct writer *writer);

/* The members "counts", "running" and "metrics" of a process or thread. */
void json_write_counts(struct writer *writer, const struct count *counts, uint64_t wall_ns);

/* A region's path, as a list of names. */
void json_write_path(struct writer *writer, const struct report_region *region);

/* `"key":`, after a comma unless it is the first member. */
void json_write_key(struct out *out, bool is_first, const char *key);

/* A number, or null for NAN. */
void json_write_real(struct out *out, double value);
