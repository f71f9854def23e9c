/* Allocate a dense front and set out its strips. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    const nc_dense_front *front = call->argument;
    nc_factor *factor = call->data[2];
    NC_TRY(nc_open_front(call->data[0], &front->job->recipe,
                         nc_store_arena(front->job->store, call->scratch), factor, call->data[1],
                         call->data[3], front->strips));
    factor->worker = call->worker;
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("open_front", run);

void nc_submit_open_front(nc_queue *queue, const nc_site *site, const nc_dense_front *front)
{
    nc_use *use = front->uses;
    *use++ = nc_reads(&site->summand);
    *use++ = nc_changes(&site->front);
    *use++ = nc_changes(&site->factor);
    *use++ = nc_changes(&site->schur);
    for (int c = 0; c < 2; c++) /* not read here, but the memory is not needed before them */
        *use++ = nc_reads(&site->child[c]->schur);
    for (int32_t k = 0; k < front->count; k++)
        *use++ = nc_changes(&front->handles[k]);
    const double cost = 10.0 * (double)nc_summand_at(site)->matrix.entries;
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, front->uses,
                                (int)(use - front->uses), .argument = front});
}
