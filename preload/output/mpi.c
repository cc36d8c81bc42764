#include "output/mpi.h"

#include "base/out.h"
#include "base/sys.h"
#include "base/table.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>

/* -1 unless the variable holds a plain number. */
static int number_in(const char *variable)
{
    const char *text = secure_getenv(variable);
    if (!text || *text < '0' || *text > '9')
        return -1;
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    return *end || number >= INT_MAX ? -1 : (int)number;
}

int mpi_rank(void)
{
    /* Slurm's comes last: under mpiexec in a Slurm job it numbers the nodes, not the ranks. */
    static const char variables[][24] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                         "SLURM_PROCID"};
    int rank = -1;
    for (size_t i = 0; i < LENGTH_OF(variables) && rank < 0; i++)
        rank = number_in(variables[i]);
    return rank;
}

/* MPICH names no job, but each of its proxies has mpiexec's address on its command line. */
static uint64_t hydra_job_hash(void)
{
    static const char option[] = "--control-port";
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (sys_call(SYS_getsockopt, number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &size) < 0)
        return 0;
    char path[32], command[1024];
    format_into(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    long length = sys_read_file(path, command, sizeof command);
    const char *found = memmem(command, MAX(length, 0), option, sizeof option);
    return found ? hash_text(0, found + sizeof option) : 0;
}

uint64_t mpi_job_hash(void)
{
    static const char variables[][24] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID",
                                         "SLURM_STEP_ID"};
    uint64_t hash = hydra_job_hash();
    for (size_t i = 0; i < LENGTH_OF(variables) && !hash; i++) {
        const char *name = secure_getenv(variables[i]);
        if (name)
            hash = hash_text(hash_text(0, secure_getenv("SLURM_JOB_ID") ?: ""), name);
    }
    return hash;
}
