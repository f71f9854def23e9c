/* A node's update of the residual, fused with its forward sweep. */
#include "codelets/codelets.h"

enum { LEAF_USES = 3 };

static nestchol_status run(const nc_call *call)
{
    const bool leaf = call->count == LEAF_USES;
    const nc_vectors *const children[2] = {leaf ? NULL : call->data[3],
                                           leaf ? NULL : call->data[4]};
    nc_forward_step(call->data[0], leaf ? NULL : children, call->data[1]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("forward", run);

void nc_submit_forward(nc_queue *queue, const nc_handle *cg, const nc_site *site)
{
    nc_use uses[LEAF_USES + 2] = {nc_reads(cg), nc_changes(&site->vectors),
                                  nc_reads(&site->factor)};
    int count = LEAF_USES;
    for (int c = 0; c < 2 && site->child[c]; c++)
        uses[count++] = nc_reads(&site->child[c]->vectors);
    const double cost =
        nc_pass_cost(cg, (double)nc_factor_entries(site->factor.data), nc_summand_at(site)->own);
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, .use_count = count});
}
