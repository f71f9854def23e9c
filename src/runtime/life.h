/* StarPU's life cycle, shared by all solvers in the process and by all copies of the library.
 *
 * The first to attach starts StarPU, and the last to detach stops it. Between calls its workers
 * are paused, since they spin when idle. A StarPU that the host started is used as it is. */
#ifndef NC_RUNTIME_LIFE_H
#define NC_RUNTIME_LIFE_H

#include "runtime/environment.h"
#include "runtime/start.h"

typedef struct nc_runtime_facts {
    nc_pool pool;
    int workers;
    int worker_id[NC_MOST_WORKERS];
    hwloc_const_nodeset_t home[NC_MOST_WORKERS]; /* its NUMA nodes; NULL unless it is pinned */
    hwloc_const_cpuset_t core[NC_MOST_WORKERS];  /* its core, likewise */
    const char *scheduler;
    bool hosts;         /* the host started StarPU */
    bool movable;       /* it has several memory nodes for the processors, or a disk */
    int64_t swap_limit; /* the bytes past which it swaps to that disk; or 0 */
} nc_runtime_facts;

/* `workers` is the option, or 0. It counts only if this call starts StarPU. */
nestchol_status nc_runtime_attach(int workers, nc_runtime_facts *facts);
void nc_runtime_detach(void);

/* Bracket each use of an attached runtime. An orphan cannot wake it. */
nestchol_status nc_runtime_wake(void);
void nc_runtime_rest(void);

/* The workers of one call: `count` neighbours in the ring of the pool's `pool`. */
typedef struct nc_worker_range {
    int first, count, pool;
} nc_worker_range;

/* Move the range on to the workers that serve the fewest calls, and count it among them. If it is
 * one worker, is to be `alone` and would be shared, claim nothing and return false. */
bool nc_runtime_claim(nc_worker_range *range, bool alone);
void nc_runtime_release(nc_worker_range range);

/* Whether the environment chooses StarPU's policy, workers, memory nodes or tracing. */
bool nc_runtime_is_configured(void);

/* The folder that STARPU_DISK_SWAP names, or NULL. */
const char *nc_swap_folder(void);

/* Whether this process was forked from one in which StarPU ran, and so has none of its threads. */
bool nc_runtime_is_orphan(void);

/* nc_lend_settings with these defaults, for any thread. */
int nc_with_settings(const nc_setting *settings, int (*function)(void *), void *argument);

#endif
