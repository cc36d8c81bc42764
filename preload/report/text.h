/* The text report, in parts, so that the command can add to a merged one. */
#pragma once

#include "report/grid.h"

void text_write(struct writer *writer);

/* The first line: the command, then `details` in brackets. */
void text_write_title(struct writer *writer, const char *details);

/* How the process ended: "exit status 0", "killed by SIGINT". */
const char *text_ending(struct writer *writer, const struct report_process *process);

/* The same after its rank and pid. */
const char *text_identity(struct writer *writer, const struct report_process *process);

/* `remarks`, if not NULL, has a text for each event and then one for the wall time. */
void text_write_totals(struct writer *writer, const char *const *remarks);

/* Nothing for a process with one thread. */
void text_write_threads(struct writer *writer);

/* Orders the rows by CPU time. Returns how many there are; 0 without memory. */
size_t text_rank_rows(struct writer *writer, const struct report_thread *first,
                      struct ranked **rows);

void text_write_regions(struct writer *writer);

/* The marker cost, what was dropped, warnings and advice. */
void text_write_notes(struct writer *writer);

/* NULL if it is not among the events. */
const struct count *text_task_clock(const struct report *report);

/* A line with a label in front, whatever bytes `text` holds. */
void text_write_line(struct writer *writer, const char *label, const char *text);

/* How many rows a table of all events and metrics gets, if a narrow one would get `usual`. */
size_t text_row_limit(const struct writer *writer, size_t usual);

/* Says that `count` rows were left out, if any were. `noun` is singular. */
void text_write_left_out(struct writer *writer, size_t count, const char *noun);

/*
 * The regions with the most wall time and their ancestors, at most `limit` in all, parents before
 * their children. Returns how many there are.
 */
size_t text_choose_regions(struct writer *writer, const struct report_tree *tree, size_t limit,
                           const struct report_region ***chosen);
