/* Factor a strip of pivots that has had all its updates. */
#include "codelets/codelets.h"
#include "factor/exact/strips.h"
#include "policy/costs.h"

enum { STRIP };

typedef struct argument {
    const nc_recipe *recipe;
    int64_t *null_pivots; /* of the node, whose strips are factored one after another */
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    return nc_factor_strip(job->recipe, call->block[STRIP], job->null_pivots);
}

static double cost(const nc_task *task)
{
    return nc_flops_cost(NC_STRIP * nc_bytes_in(task, STRIP) / sizeof(double));
}

NC_DEFINE_CODELET(codelet, "factor_strip", run, cost, [STRIP] = STARPU_RW);

void nc_submit_factor_strip(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node, int strip)
{
    const argument job = {recipe, &node->facts->factor.null_pivots};
    nc_placement placement = node->placement;
    placement.urgency = 1; /* every later strip waits for it */
    nc_submit(
        queue,
        &(nc_task){&codelet, placement, {[STRIP] = nc_strip_of(node, strip)}, NC_ARGUMENT(job)});
}
