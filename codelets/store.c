/* Copy a node's part of PCG's result into its array. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_store_step(call->data[0], call->data[1]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("store", run);

void nc_submit_store(nc_queue *queue, const nc_handle *cg, const nc_site *site)
{
    const nc_use uses[] = {nc_reads(cg), nc_reads(&site->vectors)};
    const double cost = nc_pass_cost(cg, 0, nc_summand_at(site)->own);
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, .use_count = 2});
}
