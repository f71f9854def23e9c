/* One node's part of A x, for a residual in extended precision. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_product_step(call->argument, call->data[0]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("product", run);

void nc_submit_product(nc_queue *queue, const nc_iterates *iterates, const nc_site *site)
{
    const nc_use uses[] = {nc_changes(&site->vectors), nc_reads(&site->summand)};
    const nc_summand *s = nc_summand_at(site);
    const double cost = iterates->count * (0.6 * (double)s->matrix.entries + 2.0 * s->own);
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, 2, .argument = iterates});
}
