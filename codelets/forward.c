/* A node's share of a pass up the tree: the sum of a product, updates of vectors, and the forward
 * sweep. The list of buffers is the factor's strips. */
#include "codelets/codelets.h"
#include "operator/sweeps.h"
#include "policy/costs.h"

enum { SUMMAND, FACTOR, VECTORS, LEFT_BORDER, RIGHT_BORDER, BORDER, COARSE_BASIS, COARSE_TERM };

static nestchol_status run(const nc_call *call)
{
    const nc_pass_job *job = call->argument;
    const nc_node_blocks blocks = {
        .summand = call->block[SUMMAND],
        .factor = call->block[FACTOR],
        .strips = call->list[0],
        .vectors = call->block[VECTORS],
        .child_border = {call->block[LEFT_BORDER], call->block[RIGHT_BORDER]},
        .border = call->block[BORDER],
        .coarse_basis = call->block[COARSE_BASIS],
        .coarse = call->block[COARSE_TERM],
        .scratch = call->scratch};
    return nc_pass_up(job->pass, &blocks, job->sums);
}

static double cost(const nc_task *task)
{
    return nc_pass_cost(((const nc_pass_job *)task->argument)->pass->width,
                        nc_bytes_in(task, FACTOR) + nc_bytes_in_lists(task) +
                            nc_bytes_in(task, COARSE_BASIS),
                        nc_bytes_in(task, VECTORS));
}

NC_DEFINE_CODELET(codelet, "forward", run, cost, [SUMMAND] = STARPU_R, [FACTOR] = STARPU_R,
                  [VECTORS] = STARPU_RW, [LEFT_BORDER] = STARPU_R, [RIGHT_BORDER] = STARPU_R,
                  [BORDER] = STARPU_W, [COARSE_BASIS] = STARPU_R, [COARSE_TERM] = STARPU_W);

void nc_submit_forward(nc_queue *queue, nc_pass_job job, nc_node_data *node, bool with_coarse)
{
    const bool sweeps = job.pass->z != NC_NO_VECTOR;
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand,
                                 [FACTOR] = sweeps ? &node->factor : NULL,
                                 [VECTORS] = &node->vectors,
                                 [LEFT_BORDER] = nc_border_of(node->child[0]),
                                 [RIGHT_BORDER] = nc_border_of(node->child[1]),
                                 [BORDER] = nc_border_of(node),
                                 [COARSE_BASIS] = with_coarse ? &node->coarse_basis : NULL,
                                 [COARSE_TERM] = with_coarse ? node->coarse_term : NULL},
                                {sweeps ? node->strips : (nc_data_list){0}},
                                NC_ARGUMENT(job)});
}
