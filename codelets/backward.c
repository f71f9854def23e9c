/* A node's share of a pass down the tree: the backward sweep, updates of vectors, and the product
 * with its summand. The list of buffers is the factor's strips. */
#include "codelets/codelets.h"
#include "operator/sweeps.h"
#include "policy/costs.h"

enum { SUMMAND, FACTOR, VECTORS, BORDER, LEFT_BORDER, RIGHT_BORDER, COARSE_BASIS, COARSE_SOLUTION };

static nestchol_status run(const nc_call *call)
{
    const nc_pass_job *job = call->argument;
    const nc_node_blocks blocks = {
        .summand = call->block[SUMMAND],
        .factor = call->block[FACTOR],
        .strips = call->list[0],
        .vectors = call->block[VECTORS],
        .border = call->block[BORDER],
        .child_border = {call->block[LEFT_BORDER], call->block[RIGHT_BORDER]},
        .coarse_basis = call->block[COARSE_BASIS],
        .coarse = call->block[COARSE_SOLUTION],
        .scratch = call->scratch};
    return nc_pass_down(job->pass, &blocks, job->sums);
}

static double cost(const nc_task *task)
{
    return nc_pass_cost(((const nc_pass_job *)task->argument)->pass->width,
                        nc_bytes_in(task, FACTOR) + nc_bytes_in_lists(task) +
                            nc_bytes_in(task, COARSE_BASIS) + nc_bytes_in(task, SUMMAND),
                        nc_bytes_in(task, VECTORS));
}

NC_DEFINE_CODELET(codelet, "backward", run,
                  cost, [SUMMAND] = STARPU_R, [FACTOR] = STARPU_R, [VECTORS] = STARPU_RW,
                  [BORDER] = STARPU_R, [LEFT_BORDER] = STARPU_W, [RIGHT_BORDER] = STARPU_W,
                  [COARSE_BASIS] = STARPU_R, [COARSE_SOLUTION] = STARPU_R);

void nc_submit_backward(nc_queue *queue, nc_pass_job job, nc_node_data *node,
                        nc_placement placement, nc_data *coarse_solution)
{
    nc_submit(queue, &(nc_task){&codelet,
                                placement,
                                {[SUMMAND] = &node->summand,
                                 [FACTOR] = &node->factor,
                                 [VECTORS] = &node->vectors,
                                 [BORDER] = nc_border_of(node),
                                 [LEFT_BORDER] = nc_border_of(node->child[0]),
                                 [RIGHT_BORDER] = nc_border_of(node->child[1]),
                                 [COARSE_BASIS] = coarse_solution ? &node->coarse_basis : NULL,
                                 [COARSE_SOLUTION] = coarse_solution},
                                {node->strips},
                                NC_ARGUMENT(job)});
}
