/* An executor, as the task graphs and the trace see it. */
#ifndef NC_RUNTIME_EXECUTOR_PRIVATE_H
#define NC_RUNTIME_EXECUTOR_PRIVATE_H

#include "runtime/executor.h"
#include "runtime/fork.h"
#include "runtime/life.h"
#include "task/queue.h"

struct nc_executor {
    nc_parallel parallel; /* first, so that a loop finds its executor */
    nc_queue queue;
    bool attached;
    bool unobserved; /* nobody has asked to see its tasks in StarPU, or to place them */
    nc_runtime_facts runtime;
    nc_worker_range range;                       /* of the latest call on workers */
    hwloc_topology_t numa;                       /* the machine, if it has several NUMA nodes */
    hwloc_const_nodeset_t home[NC_MOST_WORKERS]; /* those of each worker; NULL if it moves about */
    nc_executor_facts facts;
    nc_phase phase;
    double since;
    nc_executor_owner owner;
    nc_running_call call;
};

/* A graph of one task gains nothing from a worker, so the calling thread runs it if it may. Returns
 * what the queue's `direct` must be set back to afterwards. */
static inline bool nc_bypass_if_alone(nc_executor *executor, int64_t tasks)
{
    const bool direct = executor->queue.direct;
    executor->queue.direct |= tasks == 1 && executor->unobserved;
    return direct;
}

#endif
