/* The transport on StarPU-MPI. */
#ifndef NC_RUNTIME_TRANSPORT_MPI_H
#define NC_RUNTIME_TRANSPORT_MPI_H

#include <mpi.h>

#include "runtime/forest.h"

typedef struct nc_traffic {
    int64_t messages, bytes;
} nc_traffic;

/* Collective, and StarPU must be running. The first transport starts StarPU-MPI on a copy of the
 * communicator, and the last one stops it. */
nestchol_status nc_transport_open(MPI_Comm communicator, nc_transport *opened);
void nc_transport_close(void);

/* Room for a transport that is not open yet, or NULL. */
nc_transport *nc_transport_allocate(nc_arena *arena);

/* What this process has sent so far. */
nc_traffic nc_transport_traffic(void);

#endif
