/* The two latest reports of each image in a file that a program is still writing. */
#pragma once

#include "merge/image.h"
#include "read/document.h"

#include <sys/stat.h>

struct followed {
    struct arena arena; /* holds it */
    struct image image; /* `process` is the latest report's, but for its texts */
    uint64_t sequence;
    struct document latest, previous; /* with their texts; `previous` has none at first */
    bool is_fresh;                    /* the latest has not been shown yet */
    bool had_vanished;                /* its process was gone when the file was last read */
    struct followed *next;
};

/* Set `path`; the rest starts zeroed. */
struct follower {
    const char *path;
    struct followed *first;
    /* The rest is private. */
    struct scan scan;
    struct stat seen;
    bool has_caught_up;
};

/* Reads what is new. A missing file has nothing new. False after a message. */
bool follower_poll(struct follower *follower);

/* Marks everything as shown, and forgets the images that will report no more. */
void follower_mark_shown(struct follower *follower);
