#include "threads/strangers.h"

#include "settings/span.h"

#include <dirent.h>
#include <fcntl.h>

enum { LISTING_SIZE = 4096 };

static bool has_tid(const void *row, const void *tid)
{
    return ((const struct report_thread *)row)->tid == *(const pid_t *)tid;
}

static struct table index_by_tid(struct arena *arena, const struct report_thread *rows)
{
    struct table by_tid = {0};
    for (; rows; rows = rows->next)
        if (rows->tid)
            table_add(&by_tid, arena, hash_word(0, rows->tid), (void *)rows);
    return by_tid;
}

static pid_t parse_tid(const char *name)
{
    uint64_t tid;
    return span_to_u64(span_of(name), 10, &tid) ? (pid_t)tid : 0;
}

static bool is_stranger(const struct table *by_tid, pid_t tid)
{
    return tid && !table_find(by_tid, hash_word(0, tid), has_tid, &tid) &&
           accounting_cpu_ns(tid) >= STRANGER_WORTH_A_ROW_NS;
}

void strangers_add_rows(struct row_maker *maker, struct arena *arena,
                        const struct report_thread *rows, struct report_thread **end, pid_t own_tid)
{
    struct table by_tid = index_by_tid(arena, rows);
    char *listing = arena_alloc(arena, LISTING_SIZE);
    long fd = arena->exhausted ? -1
                               : sys_call(SYS_openat, AT_FDCWD, "/proc/self/task",
                                          O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    for (long size; (size = sys_call(SYS_getdents64, fd, listing, LISTING_SIZE)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(listing + at))->d_reclen) {
            pid_t tid = parse_tid(listing + at + offsetof(struct dirent64, d_name));
            if (tid != own_tid && is_stranger(&by_tid, tid) &&
                (*end = row_of_stranger(maker, arena, tid)))
                end = &(*end)->next;
        }
    }
    sys_call(SYS_close, fd);
}
