/* Add an inner node's summand and its children's dense Schur complements, in one strip. The two
 * lists of buffers are the blocks of those complements. */
#include "codelets/codelets.h"
#include "factor/exact/strips.h"

enum { SUMMAND, STRIP };

typedef struct argument {
    const nc_recipe *recipe;
    int32_t first, rows;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    return nc_assemble_strip(&(nc_node_job){job->recipe, &summand, .scratch = call->scratch},
                             call->list, job->first, call->block[STRIP]);
}

static double cost(const nc_task *task)
{
    return 2.0 * NC_STRIP * ((const argument *)task->argument)->rows;
}

NC_DEFINE_CODELET(codelet, "assemble_strip", run, cost, [SUMMAND] = STARPU_R, [STRIP] = STARPU_W);

void nc_submit_assemble_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node,
                              int strip)
{
    const int32_t own = node->facts->own, past = strip - node->strips.count;
    const int32_t first = past < 0 ? strip * NC_STRIP : own + past * NC_STRIP;
    const argument job = {recipe, first, own + node->facts->halo - first};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand, [STRIP] = nc_strip_of(node, strip)},
                                {node->child[0]->schur, node->child[1]->schur},
                                NC_ARGUMENT(job)});
}
