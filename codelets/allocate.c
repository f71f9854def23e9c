/* Make room for a node's vectors, on the worker that will use them. */
#include "codelets/codelets.h"

enum { VECTORS };

typedef struct argument {
    int32_t unknowns;
    int width, count;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    return nc_create_vectors(job->unknowns, job->width, job->count, call->block[VECTORS]);
}

/* It touches no page. */
static double cost(const nc_task *task)
{
    (void)task;
    return 0;
}

NC_DEFINE_CODELET(codelet, "allocate", run, cost, [VECTORS] = STARPU_W);

void nc_submit_allocate(nc_queue *queue, nc_node_data *node, int width, int count)
{
    const argument job = {node->facts->factor.size, width, count};
    nc_submit(
        queue,
        &(nc_task){&codelet, node->placement, {[VECTORS] = &node->vectors}, NC_ARGUMENT(job)});
}
