/* Cut a node's rows out of the coarse space. */
#include "codelets/codelets.h"

enum { SUMMAND, BASIS };

typedef struct argument {
    const nc_coarse_space *space;
    const nc_node_facts *facts;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    return nc_cut_coarse_basis(job->space, &summand, call->scratch, call->block[BASIS]);
}

static double cost(const nc_task *task)
{
    const argument *job = task->argument;
    return 20.0 * (job->facts->own + job->facts->halo);
}

NC_DEFINE_CODELET(codelet, "coarse_basis", run, cost, [SUMMAND] = STARPU_R, [BASIS] = STARPU_W);

void nc_submit_coarse_basis(nc_queue *queue, const nc_coarse_space *space, nc_node_data *node)
{
    const argument job = {space, node->facts};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand, [BASIS] = &node->coarse_basis},
                                NC_ARGUMENT(job)});
}
