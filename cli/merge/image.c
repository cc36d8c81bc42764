#include "merge/image.h"

#include "report/writer.h"

#include <fnmatch.h>
#include <signal.h>

bool image_is_same(const struct image *a, const struct image *b)
{
    const struct report_process *first = &a->process, *second = &b->process;
    return first->pid == second->pid && first->rank == second->rank &&
           first->start_ns == second->start_ns && strcmp(a->run, b->run) == 0 &&
           strcmp(first->host, second->host) == 0 &&
           (first->start_ns || strcmp(program_name(first), program_name(second)) == 0);
}

uint64_t image_hash(const struct image *image)
{
    const struct report_process *process = &image->process;
    uint64_t hash = hash_text(hash_text(0, image->run), process->host);
    return hash_word(hash_word(hash_word(hash, process->pid), process->rank), process->start_ns);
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
