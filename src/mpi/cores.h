/* The ranks of one machine, and their shares of its cores. */
#ifndef NC_MPI_CORES_H
#define NC_MPI_CORES_H

#include <mpi.h>
#include <sched.h>

typedef struct nc_cores {
    int neighbours;       /* the ranks on this machine, this one included */
    cpu_set_t given, own; /* where this thread could run before, and now */
} nc_cores;

/* Collective. Ranks that may run on the same cores divide them, and each binds its calling thread
 * to its share. StarPU then starts its workers there. */
void nc_claim_cores(MPI_Comm communicator, nc_cores *cores);

void nc_return_cores(const nc_cores *cores);

/* The lowest processor of the set. */
int nc_first_processor(const cpu_set_t *set);

#endif
