/* Add an inner node's summand and its children's dense Schur complements, in one strip. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    const nc_contribution children[2] = {{call->data[2], call->data[3]},
                                         {call->data[4], call->data[5]}};
    return nc_assemble_strip(call->data[1], children, call->scratch, call->data[0]);
}

static nc_codelet codelet = NC_CODELET("assemble_strip", run);

void nc_submit_assemble_strip(nc_queue *queue, const nc_site *site, const nc_handle *strip)
{
    const nc_use uses[] = {nc_changes(strip),
                           nc_reads(&site->front),
                           nc_reads(&site->child[0]->summand),
                           nc_reads(&site->child[0]->schur),
                           nc_reads(&site->child[1]->summand),
                           nc_reads(&site->child[1]->schur)};
    const double cost = (double)NC_STRIP * nc_summand_size(nc_summand_at(site));
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, .use_count = 6});
}
