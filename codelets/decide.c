/* End a stage of PCG: test for its goal, and name the next stage. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_cg *cg = call->data[0];
    const nc_vectors *root = call->data[1];
    const nc_queue *queue = call->argument;
    if (call->index & NC_GATHER)
        cg->totals = (nc_totals){.sums = root->sums,
                                 .cancelled = cg->cancelled || atomic_load(&queue->cancelled)};
    if (call->index & NC_ACT)
        nc_cg_decide(cg);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("decide", run);

void nc_submit_decide(nc_queue *queue, const nc_handle *cg, const nc_site *root, int halves,
                      void (*then)(void *context), void *context)
{
    const nc_use uses[] = {nc_changes(cg), nc_reads(&root->vectors)};
    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, 200, uses, 2, queue, halves, .then = then,
                                .context = context});
}
