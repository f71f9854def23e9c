/* The transport on StarPU-MPI. Solvers on the same ranks share one. */
#ifndef NC_RUNTIME_TRANSPORT_MPI_H
#define NC_RUNTIME_TRANSPORT_MPI_H

#include <mpi.h>

#include "runtime/distribution.h"

typedef struct nc_traffic {
    int64_t messages, bytes;
} nc_traffic;

/* Collective, but the status is this rank's own. StarPU must run until the transport is closed. */
nestchol_status nc_transport_open(MPI_Comm communicator, nc_transport **opened);

/* Accepts NULL. */
void nc_transport_close(nc_transport *opened);

/* Make this the transport that StarPU-MPI serves. Do so before each call that sends, and before the
 * ranks first agree in it. */
nestchol_status nc_transport_select(nc_transport *opened);

/* What this process has sent so far. */
nc_traffic nc_transport_traffic(void);

#endif
