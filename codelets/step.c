/* Sum p^T A p over the nodes, in the tree's order, and choose the step length. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_cg *cg = call->data[0];
    if (call->index & NC_GATHER) {
        cg->totals = (nc_totals){0};
        for (int k = 1; k < call->count; k++)
            nc_add_curvature(&((const nc_vectors *)call->data[k])->curvature,
                             &cg->totals.curvature);
    }
    if (call->index & NC_ACT)
        nc_cg_step(cg);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("step", run);

void nc_submit_step(nc_queue *queue, const nc_use *uses, int count, int halves)
{
    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, 50.0 * count, uses,
                                halves & NC_GATHER ? count : 1, .index = halves});
}
