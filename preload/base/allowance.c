#include "base/allowance.h"

#include "base/lock.h"
#include "base/sys.h"

#include <sys/resource.h>

/* Starting here leaves the host all that select() can use, yet keeps the table cheap to fork. */
enum { FIRST_BEYOND_SELECT = 1024 };

static struct lock lock;
/* The soft limit as the host had it and as we last set it; 0 until we raise it. */
static _Atomic rlim_t original, raised;

static struct rlimit current_limit(void)
{
    struct rlimit limit = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    return limit;
}

static bool set_soft_limit(struct rlimit limit, rlim_t soft)
{
    limit.rlim_cur = soft;
    return sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL) == 0;
}

/* Any value but the one that we set is the host's choice. */
static rlim_t host_allowance(struct rlimit limit)
{
    return limit.rlim_cur == raised ? original : limit.rlim_cur;
}

static rlim_t limit_needed(rlim_t allowance, unsigned count)
{
    return allowance - allowance / 4 + count;
}

static int lowest_number(rlim_t allowance)
{
    rlim_t top_quarter = limit_needed(allowance, 0);
    return top_quarter < FIRST_BEYOND_SELECT ? (int)top_quarter : FIRST_BEYOND_SELECT;
}

static bool raise_to(struct rlimit limit, rlim_t soft)
{
    if (soft > limit.rlim_max || !set_soft_limit(limit, soft))
        return false;
    original = host_allowance(limit);
    raised = soft;
    return true;
}

int allowance_reserve(unsigned count)
{
    struct rlimit limit = current_limit();
    if (!raised && count <= limit.rlim_cur / 4)
        return lowest_number(limit.rlim_cur);
    lock_acquire(&lock);
    limit = current_limit();
    rlim_t allowance = host_allowance(limit), needed = limit_needed(allowance, count);
    bool has_room = needed <= limit.rlim_cur || raise_to(limit, needed);
    lock_release(&lock);
    return has_room ? lowest_number(allowance) : -1;
}

bool allowance_extend(void)
{
    lock_acquire(&lock);
    struct rlimit limit = current_limit();
    bool extended = raise_to(limit, limit.rlim_cur + 1);
    lock_release(&lock);
    return extended;
}

bool allowance_lower(void)
{
    if (!raised)
        return false;
    struct rlimit limit = current_limit();
    return limit.rlim_cur == raised && set_soft_limit(limit, original);
}

void allowance_raise_again(bool was_lowered)
{
    if (!was_lowered)
        return;
    struct rlimit limit = current_limit();
    if (limit.rlim_cur == original)
        set_soft_limit(limit, raised);
}

void allowance_restart_in_child(void)
{
    lock = (struct lock){0};
    allowance_lower();
    raised = 0;
}
