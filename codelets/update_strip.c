/* Subtract a factored strip's product from a later strip. */
#include "codelets/codelets.h"
#include "factor/exact/strips.h"
#include "policy/costs.h"

enum { PIVOTS, STRIP };

typedef struct argument {
    const nc_recipe *recipe;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    return nc_update_strip(job->recipe, call->block[PIVOTS], call->block[STRIP]);
}

static double cost(const nc_task *task)
{
    return nc_flops_cost(2 * NC_STRIP * nc_bytes_in(task, STRIP) / sizeof(double));
}

NC_DEFINE_CODELET(codelet, "update_strip", run, cost, [PIVOTS] = STARPU_R, [STRIP] = STARPU_RW);

void nc_submit_update_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node,
                            int pivots, int strip)
{
    const argument job = {recipe};
    nc_submit(queue,
              &(nc_task){&codelet,
                         node->placement,
                         {[PIVOTS] = nc_strip_of(node, pivots), [STRIP] = nc_strip_of(node, strip)},
                         NC_ARGUMENT(job)});
}
