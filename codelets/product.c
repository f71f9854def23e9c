/* A node's part of A x, for a true residual. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_product_step(call->data[0], call->data[1]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("product", run);

void nc_submit_product(nc_queue *queue, const nc_handle *cg, const nc_site *site)
{
    const nc_use uses[] = {nc_reads(cg), nc_changes(&site->vectors), nc_reads(&site->summand)};
    const nc_summand *s = nc_summand_at(site);
    const double cost = nc_pass_cost(cg, (double)s->matrix.entries, s->own);
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, .use_count = 3});
}
