/* The JSON of docs/report.md, in parts, so that the command can add to a merged report. */
#pragma once

#include "report/writer.h"

/* Every member of the report's object, without the braces around them. */
void json_write_members(struct writer *writer);

/* The members with the times, counts and metrics of a thread or program. */
void json_write_row(struct writer *writer, const struct report_thread *row);

/* The members of "process". */
void json_write_process(struct out *out, const struct report_process *process);

/* Starts one of the larger items of a list, or a later member of an object, on a line of its own.
 */
void json_start_item(struct writer *writer, bool is_first);
void json_start_member(struct writer *writer, const char *key);

/* A region's path, as a list of names. */
void json_write_path(struct writer *writer, const struct report_region *region);

/* `"key":`, after a comma unless it is the first member. */
void json_write_key(struct out *out, bool is_first, const char *key);

/* A number, or null for NAN. */
void json_write_real(struct out *out, double value);
