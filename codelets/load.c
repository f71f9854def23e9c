/* Prepare a node's vectors for a solve, on the worker that will use them. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_store *store = (nc_store *)call->argument;
    return nc_load_step(call->data[0], nc_store_arena(store, call->scratch), call->data[1]);
}

static nc_codelet codelet = NC_CODELET("load", run);

void nc_submit_load(nc_queue *queue, const nc_handle *cg, const nc_site *site, nc_store *store)
{
    const nc_use uses[] = {nc_reads(cg), nc_changes(&site->vectors)};
    const double cost = nc_pass_cost(cg, 0, nc_summand_at(site)->own);
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, 2, .argument = store});
}
