/*
 * Names come from the host and may hold any bytes. These keep them text wherever they are written.
 * A byte that is not UTF-8 becomes the four characters \xNN, so that different names stay
 * different.
 */
#pragma once

#include "base/out.h"

/* A JSON string with its quotes, or null. It is also safe inside an HTML script element. */
void escape_json(struct out *out, const char *text);

/* The inside of a quoted CSV field. */
void escape_csv(struct out *out, const char *text);

bool needs_csv_quotes(const char *text);

/* Whether a spreadsheet would take a field that starts with this text for a formula. */
bool looks_like_formula(const char *text);

/*
 * Text that cannot control a terminal, cut with "..." if it is wider than `max_width` columns.
 * Returns the columns that it takes.
 */
size_t escape_terminal(struct out *out, const char *text, size_t max_width);

/* The columns that escape_terminal takes for the whole text. */
size_t terminal_width(const char *text);
