/* One node's part of b - A x and of its norms, from the products of its subtree. */
#include "codelets/codelets.h"

enum { LEAF_USES = 2 };

static nestchol_status run(const nc_call *call)
{
    const bool leaf = call->count == LEAF_USES;
    const nc_vectors *const children[2] = {leaf ? NULL : call->data[2],
                                           leaf ? NULL : call->data[3]};
    nc_residual_step(call->argument, leaf ? NULL : children, call->data[0]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("residual", run);

void nc_submit_residual(nc_queue *queue, const nc_iterates *iterates, const nc_site *site)
{
    nc_use uses[LEAF_USES + 2] = {nc_changes(&site->vectors), nc_reads(&site->summand)};
    int count = LEAF_USES;
    for (int c = 0; c < 2 && site->child[c]; c++)
        uses[count++] = nc_reads(&site->child[c]->vectors);
    const double cost = 4.0 * iterates->count * nc_summand_at(site)->own;
    nc_submit(queue,
              &(nc_task){&codelet, site->placement, cost, uses, count, .argument = iterates});
}
