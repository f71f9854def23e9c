/* Lends a solver's workers to the file readers. */
#ifndef NC_API_WORKERS_H
#define NC_API_WORKERS_H

#include "base/parallel.h"

/* Call job(parallel, context) on this thread, with the workers of `solver` awake behind
 * `parallel`. A NULL solver gives nc_serial. */
nestchol_status nc_with_workers(nestchol_solver *solver,
                                nestchol_status (*job)(const nc_parallel *parallel, void *context),
                                void *context);

#endif
