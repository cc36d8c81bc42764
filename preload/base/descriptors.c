#include "base/descriptors.h"

#include "base/allowance.h"
#include "base/lock.h"
#include "base/macros.h"
#include "base/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    TABLE_SIZE = 1 << 17,
    /* F_SETSIG labels our open files with a signal that glibc reserves, so that no host uses it.
     * Without O_ASYNC it is never sent. */
    MARK = 33,
    PLACING_TRIES = 8,
    CLOSING_WAIT_NS = 100000,
    CLOSING_WAITS = 1000,
};

/* Who has each number. Swapping in `busy` claims the right to close or move it. */
static struct descriptor *_Atomic table[TABLE_SIZE];
static struct descriptor busy;
static atomic_int lowest = TABLE_SIZE, highest;
static atomic_uint held;
static atomic_int owner_pid;
static struct lock move_lock;

/* The copy shares its open file with the host, so it cannot carry the mark. */
static struct {
    struct descriptor *descriptor;
    dev_t device;
    ino_t inode;
} copy;

static bool is_intact(const struct descriptor *descriptor, int fd)
{
    if (descriptor != copy.descriptor)
        return sys_call(SYS_fcntl, fd, F_GETSIG) == MARK;
    struct stat file;
    return sys_call(SYS_fstat, fd, &file) == 0 && file.st_dev == copy.device &&
           file.st_ino == copy.inode && sys_call(SYS_fcntl, fd, F_GETFD) == FD_CLOEXEC;
}

static bool replace_entry(int fd, struct descriptor *expected, struct descriptor *entry)
{
    return atomic_compare_exchange_strong(&table[fd], &expected, entry);
}

static void widen_range(int fd)
{
    for (int low = lowest; fd < low && !atomic_compare_exchange_weak(&lowest, &low, fd);)
        continue;
    for (int high = highest; fd > high && !atomic_compare_exchange_weak(&highest, &high, fd);)
        continue;
}

/* A duplicate of `fd` among the high numbers, or a negative value. */
static int duplicate_high(int fd, unsigned count)
{
    int high = -EMFILE;
    /* The host may use the high numbers too, or another thread lower the limit in between. */
    for (int tries = 0; high == -EMFILE && tries < PLACING_TRIES; tries++) {
        int first = tries && !allowance_extend() ? -1 : allowance_reserve(count);
        high = first < 0 ? -1 : sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, first);
    }
    if (high < TABLE_SIZE)
        return high;
    sys_call(SYS_close, high);
    return -1;
}

/* Gives `descriptor`, which `held` counts already, a duplicate of `fd`; or else closes it. */
static bool place(struct descriptor *descriptor, int fd, unsigned count)
{
    int high = duplicate_high(fd, count);
    if (high <= 0) {
        held--;
        descriptor->fd = 0;
        return false;
    }
    owner_pid = owner_pid ?: (int)sys_call(SYS_getpid);
    widen_range(high);
    struct descriptor *previous = atomic_exchange(&table[high], descriptor);
    if (previous && previous != &busy)
        held--; /* the host had closed that one unseen */
    descriptor->fd = high;
    return true;
}

bool descriptor_adopt(struct descriptor *descriptor, int fd)
{
    sys_call(SYS_fcntl, fd, F_SETSIG, MARK);
    bool placed = place(descriptor, fd, ++held);
    sys_call(SYS_close, fd);
    return placed;
}

bool descriptor_copy(struct descriptor *descriptor, int fd)
{
    struct stat file;
    if (sys_call(SYS_fstat, fd, &file) < 0)
        return false;
    copy.descriptor = descriptor;
    copy.device = file.st_dev;
    copy.inode = file.st_ino;
    return place(descriptor, fd, ++held);
}

int descriptor_checked(struct descriptor *descriptor)
{
    for (int fd = descriptor->fd; fd;) {
        if (LIKELY(is_intact(descriptor, fd))) {
            const struct descriptor *entry = table[fd];
            if (LIKELY(entry == descriptor || entry == &busy))
                return fd;
        }
        int moved_to = descriptor->fd;
        fd = moved_to == fd ? 0 : moved_to;
    }
    return -1;
}

/* Ends a claim on `fd`. The number may be in use again before the entry is cleared. */
static void close_claimed(const struct descriptor *descriptor, int fd)
{
    if (is_intact(descriptor, fd))
        sys_call(SYS_close, fd);
    replace_entry(fd, &busy, NULL);
}

void descriptor_close(struct descriptor *descriptor)
{
    int fd = descriptor->fd;
    if (!fd)
        return;
    bool claimed = replace_entry(fd, descriptor, &busy);
    if (!claimed) { /* lost, or being moved right now */
        lock_acquire(&move_lock);
        fd = descriptor->fd;
        claimed = replace_entry(fd, descriptor, &busy);
        lock_release(&move_lock);
    }
    descriptor->fd = 0;
    if (claimed) {
        close_claimed(descriptor, fd);
        held--;
    }
}

int descriptors_find(unsigned first, unsigned last)
{
    last = MIN(last, (unsigned)highest);
    for (unsigned fd = MAX(first, (unsigned)lowest); fd <= last; fd++) {
        const struct descriptor *entry = table[fd];
        if (entry && is_intact(entry, fd))
            return sys_call(SYS_getpid) == owner_pid ? (int)fd : -1;
    }
    return -1;
}

/* Takes the number `fd` from whichever descriptor has it, which goes on elsewhere or is lost. */
static void evict(int fd, bool goes_on)
{
    lock_acquire(&move_lock);
    struct descriptor *descriptor = table[fd];
    if (descriptor && descriptor != &busy && replace_entry(fd, descriptor, &busy)) {
        if (goes_on) {
            place(descriptor, fd, held);
        } else {
            descriptor->fd = 0;
            held--;
        }
        close_claimed(descriptor, fd);
    }
    lock_release(&move_lock);
}

void descriptors_vacate(int fd)
{
    if (descriptors_find(fd, fd) < 0)
        return;
    evict(fd, true);
    /* Bounded, because the thread that is closing it may be the one that our caller interrupted. */
    for (int i = 0; i < CLOSING_WAITS && table[fd] == &busy; i++)
        sys_sleep_ns(CLOSING_WAIT_NS);
}

bool descriptors_sacrifice_one(void)
{
    int fd = descriptors_find(0, TABLE_SIZE);
    if (fd < 0)
        return false;
    int next = table[fd] == copy.descriptor ? descriptors_find(fd + 1, TABLE_SIZE) : -1;
    evict(MAX(fd, next), false);
    return true;
}

void descriptors_restart_in_child(void)
{
    for (int fd = lowest; fd <= highest; fd++)
        if (table[fd])
            close_claimed(atomic_exchange(&table[fd], &busy), fd);
    held = 0;
    owner_pid = highest = 0;
    lowest = TABLE_SIZE;
    move_lock = (struct lock){0};
    allowance_restart_in_child();
}
