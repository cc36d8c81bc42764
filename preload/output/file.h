/* Report files that appear whole or not at all. The functions return 0, or -errno. */
#pragma once

#include "output/stream.h"

/* Replaces the file, or what it links to. */
int file_replace(const char *path, const struct delivery *delivery);

/* Replaces nothing: if `*path` is taken it is numbered, as in "out.4711-2.json". */
int file_create(const char **path, const struct delivery *delivery);

/* Adds a line to a JSON Lines file. */
int file_append_line(const char *path, const struct delivery *delivery);

/* Writes into a device or a named pipe. */
int file_write_special(const char *path, const struct delivery *delivery);
