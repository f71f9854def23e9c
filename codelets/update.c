/* A node's share of a pass that needs no other node: updates of vectors, and maybe a product. */
#include "codelets/codelets.h"
#include "operator/sweeps.h"
#include "policy/costs.h"

enum { SUMMAND, VECTORS };

static nestchol_status run(const nc_call *call)
{
    const nc_pass_job *job = call->argument;
    const nc_node_blocks blocks = {.summand = call->block[SUMMAND],
                                   .vectors = call->block[VECTORS]};
    nc_pass_locally(job->pass, &blocks, job->sums);
    return NESTCHOL_OK;
}

static double cost(const nc_task *task)
{
    const nc_pass *pass = ((const nc_pass_job *)task->argument)->pass;
    return nc_pass_cost(pass->width, pass->p == NC_NO_VECTOR ? 0 : nc_bytes_in(task, SUMMAND),
                        nc_bytes_in(task, VECTORS));
}

NC_DEFINE_CODELET(codelet, "update", run, cost, [SUMMAND] = STARPU_R, [VECTORS] = STARPU_RW);

void nc_submit_update(nc_queue *queue, nc_pass_job job, nc_node_data *node)
{
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand, [VECTORS] = &node->vectors},
                                NC_ARGUMENT(job)});
}
