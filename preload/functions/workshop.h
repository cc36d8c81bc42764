/* Reading files and making code on a host's thread, after start-up. */
#pragma once

#include <stdbool.h>

struct workshop_visit {
    int host_errno;
    bool is_own_work;
};

/* Makes forks wait for the workshop to be empty. */
void workshop_start(void);

/* In between, no other thread is in it, errno is kept, and no region is charged. */
struct workshop_visit workshop_enter(void);
void workshop_leave(struct workshop_visit visit);
