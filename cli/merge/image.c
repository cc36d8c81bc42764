#include "merge/image.h"

#include "report/writer.h"

#include <fnmatch.h>
#include <signal.h>

/* jq rounds a start time to a double. */
static uint64_t rounded_start(const struct report_process *process)
{
    return (uint64_t)(double)process->start_ns;
}

/* For reports without a start time. An image keeps its name, and exec is its last report. */
static bool may_be_one_image(const struct report_process *a, const struct report_process *b)
{
    const struct report_process *earlier = a->wall_ns <= b->wall_ns ? a : b;
    bool is_repeated = a->wall_ns == b->wall_ns && a->ended == b->ended;
    return strcmp(program_name(a), program_name(b)) == 0 &&
           (a->ended == ENDED_RUNNING || b->ended == ENDED_RUNNING
                ? earlier->ended != ENDED_EXEC
                : is_repeated || (a->ended != ENDED_EXEC && b->ended != ENDED_EXEC));
}

bool image_is_same(const struct image *a, const struct image *b)
{
    const struct report_process *first = &a->process, *second = &b->process;
    return first->pid == second->pid && first->rank == second->rank &&
           rounded_start(first) == rounded_start(second) && strcmp(a->run, b->run) == 0 &&
           strcmp(first->host, second->host) == 0 &&
           (first->start_ns || may_be_one_image(first, second));
}

uint64_t image_hash(const struct image *image)
{
    const struct report_process *process = &image->process;
    uint64_t hash = hash_text(hash_text(0, image->run), process->host);
    return hash_word(hash_word(hash_word(hash, process->pid), process->rank),
                     rounded_start(process));
}

bool process_is_launcher(const struct report_process *process)
{
    return fnmatch("@(mpiexec|mpirun|orterun|prterun|orted|prted|hydra_*_proxy|srun)?(.*)",
                   program_name(process), FNM_EXTMATCH) == 0;
}

bool process_crashed(const struct report_process *process)
{
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    for (size_t i = 0; i < LENGTH_OF(faults); i++)
        if (process->ended == ENDED_SIGNAL && process->status == faults[i])
            return true;
    return false;
}

static int badness(const struct report_process *process)
{
    static const int of_ending[] = {[ENDED_EXEC] = 2, [ENDED_RUNNING] = 3, [ENDED_SIGNAL] = 4};
    return process->ended == ENDED_EXIT ? process->status > 0 : of_ending[process->ended];
}

void process_take_worse_ending(struct report_process *into, const struct report_process *from)
{
    if (badness(from) <= badness(into))
        return;
    into->ended = from->ended;
    into->status = from->status;
}
