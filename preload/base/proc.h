/* Numbers in the text of /proc's files. Each function returns false if the text lacks its field. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A field of "stat" from the third on, numbered as in proc(5). */
bool proc_stat_field(const char *stat, int field, uint64_t *value);

/* The line of "status" that starts with `key`. Begin that with a newline. */
bool proc_status_field(const char *status, const char *key, uint64_t *value);
