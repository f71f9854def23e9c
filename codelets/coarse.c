/* Sum the nodes' moments, in the tree's order, and solve the coarse system. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_cg *cg = call->data[0];
    nc_coarse_clear(cg->coarse, cg->width);
    for (int k = 1; k < call->count; k++) {
        const nc_vectors *v = call->data[k];
        nc_coarse_add(cg->coarse, v->part, cg->width, v->moments);
    }
    nc_coarse_solve(cg->coarse, cg->kernels, cg->width, cg->coarse_rz);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("coarse", run);

void nc_submit_coarse(nc_queue *queue, const nc_use *uses, int count)
{
    const nc_cg *cg = uses[0].handle->data;
    const double cost =
        nc_pass_cost(uses[0].handle, 2.0 * (double)nc_factor_entries(&cg->coarse->factor), 0);

    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, cost, uses, .use_count = count});
}
