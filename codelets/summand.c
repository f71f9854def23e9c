/* Cut a node's summand out of the matrix, and order it if it is a leaf. */
#include "codelets/codelets.h"

enum { SUMMAND, HALO, LEFT_HALO, RIGHT_HALO };

typedef struct argument {
    const nc_summand_recipe *recipe;
    int32_t node;
    nc_node_facts *facts;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_block *const child_halo[2] = {call->block[LEFT_HALO], call->block[RIGHT_HALO]};
    NC_TRY(nc_build_summand(job->recipe, job->node, child_halo, call->scratch, call->block[SUMMAND],
                            call->block[HALO]));
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    job->facts->own = summand.own;
    job->facts->halo = summand.halo;
    job->facts->entries = summand.matrix.entries;
    job->facts->bytes = nc_sell_bytes(&summand.matrix);
    job->facts->in_floats = summand.matrix.precision == NC_FLOAT;
    return NESTCHOL_OK;
}

static double cost(const nc_task *task)
{
    const argument *job = task->argument;
    const nc_csr *a = job->recipe->a;
    const double share = job->recipe->tree->node[job->node].own / (a->n + 1.0);
    return (job->recipe->ordering == NC_ORDER_NATURAL ? 8 : 60) * share * (double)a->start[a->n];
}

NC_DEFINE_CODELET(
    codelet, "summand", run,
    cost, [SUMMAND] = STARPU_W, [HALO] = STARPU_W, [LEFT_HALO] = STARPU_R, [RIGHT_HALO] = STARPU_R);

void nc_submit_summand(nc_queue *queue, const nc_summand_recipe *recipe, nc_node_data *node)
{
    const argument job = {recipe, node->placement.node, node->facts};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand,
                                 [HALO] = nc_halo_of(node),
                                 [LEFT_HALO] = nc_halo_of(node->child[0]),
                                 [RIGHT_HALO] = nc_halo_of(node->child[1])},
                                NC_ARGUMENT(job)});
}
