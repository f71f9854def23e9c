/* End a round of PCG: test for convergence, and name the next round. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_cg *cg = call->data[0];
    const nc_vectors *root = call->data[1];
    const nc_queue *queue = call->argument;
    nc_cg_decide(cg, &root->sums, &root->b_sums);
    if (atomic_load(&queue->cancelled))
        nc_cg_cancel(cg);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("decide", run);

void nc_submit_decide(nc_queue *queue, const nc_handle *cg, const nc_site *root,
                      void (*then)(void *context), void *context)
{
    const nc_use uses[] = {nc_changes(cg), nc_reads(&root->vectors)};
    const nc_placement at_once = {NC_NO_NODE, NC_ANY_WORKER, .urgency = 1};
    nc_submit(queue, &(nc_task){&codelet, at_once, 200, uses, 2, .argument = queue, .then = then,
                                .context = context});
}
