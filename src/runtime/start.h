/* Starting StarPU with the workers that placement.h decides on. */
#ifndef NC_RUNTIME_START_H
#define NC_RUNTIME_START_H

#include "runtime/placement.h"

/* StarPU's workers. Copies of the library share this: see base/singleton.c. */
typedef struct nc_pool {
    hwloc_topology_t topology;
    bool pinned;
    nc_worker_count unasked; /* what a solver gets that does not set `workers` */
    int unused_cores;
} nc_pool;

/* `workers` is the option, or 0. On success the caller owns pool->topology. */
nestchol_status nc_start_starpu(int workers, nc_pool *pool);

#endif
