/*
 * The environment variable through which a run's processes know each other.
 *
 * Unset or empty, the next process that loads the library starts a new run. Set to a bare id (no
 * comma), all processes below belong to the run of that id, even under a program that the library
 * cannot enter, and none replaces an existing report file. The library appends fields of its own.
 */
#pragma once

#define RUN_VARIABLE "PMC_RUN"
