/* Factor a node by the recipe's rule, and leave its Schur complement. Of a dense front this makes
 * all but the strips. */
#include "codelets/codelets.h"
#include "policy/costs.h"

enum { SUMMAND, SYMBOLIC, FRONT, FACTOR, SCHUR };

typedef struct argument {
    const nc_recipe *recipe;
    uint64_t seed;
    nc_node_facts *facts;
    bool leaf, by_strips;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    job->facts->worker = call->scratch->worker;
    return job->recipe->rule->factor(&(nc_node_job){
        job->recipe, &summand, job->seed, .symbolic = call->block[SYMBOLIC],
        .front = call->block[FRONT], .scratch = call->scratch, .factor = call->block[FACTOR],
        .schur = call->block[SCHUR], .facts = &job->facts->factor});
}

static double cost(const nc_task *task)
{
    const argument *job = task->argument;
    return job->by_strips ? job->facts->own
                          : nc_node_cost(job->recipe->rule, job->facts, job->leaf);
}

NC_DEFINE_CODELET(codelet, "factor", run, cost, [SUMMAND] = STARPU_R, [SYMBOLIC] = STARPU_R,
                  [FRONT] = STARPU_RW, [FACTOR] = STARPU_W, [SCHUR] = STARPU_W);

void nc_submit_factor(nc_queue *queue, const nc_recipe *recipe, uint64_t seed, nc_node_data *node)
{
    const nc_node_shape shape = node->shape;
    const argument job = {recipe, seed, node->facts, .leaf = !node->child[0], shape.dense_front};
    const bool makes_schur = shape.schur_blocks > 0 && !shape.dense_front;
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand,
                                 [SYMBOLIC] = shape.symbolic ? &node->symbolic : NULL,
                                 [FRONT] = shape.sparse_front ? &node->front : NULL,
                                 [FACTOR] = &node->factor,
                                 [SCHUR] = makes_schur ? node->schur.data : NULL},
                                NC_ARGUMENT(job)});
}
