/* A node's part of b - A x in extended precision, and of its norms. */
#include "codelets/codelets.h"
#include "policy/costs.h"

enum { SUMMAND, VECTORS, LEFT_BORDER, RIGHT_BORDER, BORDER };

typedef struct argument {
    const nc_iterates *iterates;
    nc_norms *norms;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_node_blocks blocks = {
        .summand = call->block[SUMMAND],
        .vectors = call->block[VECTORS],
        .child_border = {call->block[LEFT_BORDER], call->block[RIGHT_BORDER]},
        .border = call->block[BORDER]};
    return nc_find_node_residual(job->iterates, &blocks, job->norms);
}

/* Extended precision makes it about twice as slow as a plain product. */
static double cost(const nc_task *task)
{
    return 2 * nc_pass_cost(((const argument *)task->argument)->iterates->count,
                            nc_bytes_in(task, SUMMAND), nc_bytes_in(task, VECTORS));
}

NC_DEFINE_CODELET(codelet, "residual", run, cost, [SUMMAND] = STARPU_R, [VECTORS] = STARPU_RW,
                  [LEFT_BORDER] = STARPU_R, [RIGHT_BORDER] = STARPU_R, [BORDER] = STARPU_W);

void nc_submit_residual(nc_queue *queue, const nc_iterates *iterates, nc_node_data *node,
                        nc_norms *norms)
{
    const argument job = {iterates, norms};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand,
                                 [VECTORS] = &node->vectors,
                                 [LEFT_BORDER] = nc_border_of(node->child[0]),
                                 [RIGHT_BORDER] = nc_border_of(node->child[1]),
                                 [BORDER] = nc_border_of(node)},
                                NC_ARGUMENT(job)});
}
