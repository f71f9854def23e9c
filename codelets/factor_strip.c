/* Factor a strip of pivots that has had all its updates. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    return nc_factor_strip(call->scratch, call->data[0]);
}

static nc_codelet codelet = NC_CODELET("factor_strip", run);

void nc_submit_factor_strip(nc_queue *queue, const nc_site *site, const nc_handle *strip)
{
    const nc_use use = nc_changes(strip);
    const double cost = (double)NC_STRIP * NC_STRIP * nc_summand_size(nc_summand_at(site)) / 60;
    nc_placement placement = site->placement;
    placement.urgency = 1; /* every later strip waits for it */
    nc_submit(queue, &(nc_task){&codelet, placement, cost, &use, .use_count = 1});
}
