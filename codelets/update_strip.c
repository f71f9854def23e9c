/* Subtract a factored strip's product from a later strip. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    return nc_update_strip(call->data[0], call->data[1]);
}

static nc_codelet codelet = NC_CODELET("update_strip", run);

void nc_submit_update_strip(nc_queue *queue, const nc_site *site, const nc_handle *pivots,
                            const nc_handle *strip)
{
    const nc_use uses[] = {nc_reads(pivots), nc_changes(strip)};
    const double cost = (double)NC_STRIP * NC_STRIP * nc_summand_size(nc_summand_at(site)) / 50;
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, .use_count = 2});
}
