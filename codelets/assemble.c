/* Add an inner node's summand and its children's sparse Schur complements. */
#include "codelets/codelets.h"
#include "factor/front.h"

enum { SUMMAND, LEFT_SCHUR, RIGHT_SCHUR, FRONT };

typedef struct argument {
    const nc_recipe *recipe;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    const nc_block *const schur[2] = {call->block[LEFT_SCHUR], call->block[RIGHT_SCHUR]};
    return nc_assemble_front(&summand, schur, job->recipe, call->scratch, call->block[FRONT]);
}

static double cost(const nc_task *task)
{
    return nc_bytes_in(task, SUMMAND) + nc_bytes_in(task, LEFT_SCHUR) +
           nc_bytes_in(task, RIGHT_SCHUR);
}

NC_DEFINE_CODELET(codelet, "assemble", run, cost, [SUMMAND] = STARPU_R, [LEFT_SCHUR] = STARPU_R,
                  [RIGHT_SCHUR] = STARPU_R, [FRONT] = STARPU_W);

void nc_submit_assemble(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node)
{
    const argument job = {recipe};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand,
                                 [LEFT_SCHUR] = node->child[0]->schur.data,
                                 [RIGHT_SCHUR] = node->child[1]->schur.data,
                                 [FRONT] = &node->front},
                                NC_ARGUMENT(job)});
}
