/* What a measured program needs from us: the library, and a private folder for its reports. */
#pragma once

#include "base/arena.h"

struct workspace {
    const char *library; /* its path */
    const char *preload; /* LD_PRELOAD with the library added */
    const char *folder;
};

/* Exits with a message if the library is missing or the folder cannot be made. */
void workspace_open(struct workspace *workspace, struct arena *arena);

/*
 * Makes an empty file for a run's reports, and gives its path. Whoever knows the name can append to
 * it, as a process that has changed its user must: so `id` has to be unguessable.
 */
const char *workspace_new_file(const char *id, struct arena *arena);

/* Leaves the folder for processes that have yet to report. */
void workspace_keep(void);

/* Removes the folder, unless it is kept. That also happens at exit. */
void workspace_close(void);
