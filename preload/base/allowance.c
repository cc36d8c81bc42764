#include "base/allowance.h"

#include "base/lock.h"
#include "base/macros.h"
#include "base/sys.h"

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
rlim_t allowance_of_host(rlim_t soft_limit)
{
    return soft_limit == raised ? original : soft_limit;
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
    rlim_t allowance = allowance_of_host(limit.rlim_cur);
    if (allowance == original && raised <= limit.rlim_max) /* undo allowance_lower in full */
        soft = MAX(soft, raised);
    if (soft > limit.rlim_max || !set_soft_limit(limit, soft))
        return false;
    original = allowance;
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
    rlim_t allowance = allowance_of_host(limit.rlim_cur), needed = limit_needed(allowance, count);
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

void allowance_lower(void)
{
    if (!raised)
        return;
    struct rlimit limit = current_limit();
    if (limit.rlim_cur == raised)
        set_soft_limit(limit, original);
}

void allowance_restart_in_child(void)
{
    lock = (struct lock){0};
    allowance_lower();
    original = raised = 0;
}
