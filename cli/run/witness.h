/*
 * A signal does not say whether it was sent to us or to our whole process group, and only the first
 * kind must be passed on. The witness is an idle child in the group: what it has too, all have.
 */
#pragma once

#include <stdbool.h>

struct witness {
    int pid, socket;
};

/* The signals of interest must be blocked. wait() does not see it. False, with errno, on failure.
 */
bool witness_start(struct witness *witness);

/* Whether it has had that signal since it was last asked about it. */
bool witness_has_had(const struct witness *witness, int number);

void witness_stop(const struct witness *witness);
