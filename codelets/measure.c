/* How large one of the caller's vectors is on a node's own unknowns. */
#include "codelets/codelets.h"

enum { SUMMAND };

typedef struct argument {
    const double *vector;
    int32_t own;
    nc_exponents *exponents;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    *job->exponents = nc_find_exponents(&summand, job->vector);
    return NESTCHOL_OK;
}

static double cost(const nc_task *task)
{
    return 2.0 * ((const argument *)task->argument)->own;
}

NC_DEFINE_CODELET(codelet, "measure", run, cost, [SUMMAND] = STARPU_R);

void nc_submit_measure(nc_queue *queue, const double *vector, nc_node_data *node,
                       nc_exponents *exponents)
{
    const argument job = {vector, node->facts->own, exponents};
    nc_submit(
        queue,
        &(nc_task){&codelet, node->placement, {[SUMMAND] = &node->summand}, NC_ARGUMENT(job)});
}
