/* StarPU-MPI's life cycle. It runs once in a process, and does not count its starts. */
#ifndef NC_RUNTIME_ENGINE_MPI_H
#define NC_RUNTIME_ENGINE_MPI_H

#include <mpi.h>
#include <stdbool.h>

#include "base/status.h"

/* Whoever started it. */
bool nc_engine_runs(void);

/* Neither waits for another rank. StarPU must be running, and no message may be on its way. */
nestchol_status nc_engine_start(MPI_Comm communicator);
void nc_engine_stop(void);

/* Let an engine that the host started carry this communicator too. It then polls the communicator
 * for as long as it runs. */
void nc_engine_add(MPI_Comm communicator);

#endif
