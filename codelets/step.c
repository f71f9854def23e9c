/* Sum p^T A p over the nodes, in the tree's order, and choose the step length. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_curvature sums = {0};
    for (int k = 1; k < call->count; k++) {
        const nc_curvature *part = &((const nc_vectors *)call->data[k])->curvature;
        for (int c = 0; c < NC_LANES; c++) {
            sums.pap[c] += part->pap[c];
            sums.pdp[c] += part->pdp[c];
        }
    }
    nc_cg_step(call->data[0], &sums);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("step", run);

void nc_submit_step(nc_queue *queue, const nc_use *uses, int count)
{
    const nc_placement at_once = {NC_NO_NODE, NC_ANY_WORKER, .urgency = 1};
    nc_submit(queue, &(nc_task){&codelet, at_once, 50.0 * count, uses, .use_count = count});
}
