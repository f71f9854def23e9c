/* How many workers there are, and on which processors. These functions read only their arguments.
 * A processor is a hardware thread, numbered as the system does. */
#ifndef NC_RUNTIME_PLACEMENT_H
#define NC_RUNTIME_PLACEMENT_H

#include <hwloc.h>

#include "base/store.h"

/* What has a say in the count, in order of precedence. Each is 0 if it is not given. */
typedef struct nc_worker_settings {
    int workers, starpu_ncpu, omp_num_threads;
    int quota;    /* in cores, for all the ranks together */
    int ranks;    /* that share the quota */
    int reserved; /* cores to leave to the host */
    int limit;    /* the most workers that StarPU was built for */
} nc_worker_settings;

typedef struct nc_worker_count {
    int count;
    const char *set_by; /* as in the report */
} nc_worker_count;

typedef struct nc_worker_layout {
    nc_worker_count workers;
    int unused_cores; /* for the sake of the limit */
    bool pinned;      /* each worker to its processor; otherwise all may move within the mask */
    int processor[NC_MOST_WORKERS];
} nc_worker_layout;

/* `mask` holds at least one processor of the topology. */
nc_worker_layout nc_place_workers(hwloc_topology_t topology, hwloc_const_cpuset_t mask,
                                  nc_worker_settings settings);

/* The part of a running pool that a solver uses. `wanted` has a count of 0 for all of it. */
nc_worker_count nc_workers_in_pool(int pool, int limit, nc_worker_count wanted);

/* The first of the `count` neighbours in a ring of `pool` workers that serve the fewest calls. Of
 * equal choices, the first from `start` on. */
int nc_least_used(const int *calls, int pool, int count, int start);

/* Narrow `mask` to share `place` of `count`, in whole cores. With too few cores, several places get
 * the same one. */
void nc_share_cores(hwloc_topology_t topology, hwloc_cpuset_t mask, int place, int count);

#endif
