/* What MPI launchers tell a process: Open MPI, PMIx, PMI (MPICH, Intel MPI) and Slurm. */
#pragma once

#include <stdint.h>

/* -1 outside MPI. */
int mpi_rank(void);

/* A value that the ranks of one job share; 0 if the launcher gives none. */
uint64_t mpi_job_hash(void);
