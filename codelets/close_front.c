/* End a dense front: its strips are now the node's factor and its Schur complement. */
#include "codelets/codelets.h"

enum { FIRST_STRIP = 5 };

static nestchol_status run(const nc_call *call)
{
    nc_factor *factor = call->data[0];
    for (int k = 2; k < FIRST_STRIP; k++)
        nc_arena_free(&((nc_block *)call->data[k])->arena);
    for (int k = FIRST_STRIP; k < call->count; k++)
        factor->null_pivots += ((const nc_strip *)call->data[k])->null_pivots;
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("close_front", run);

void nc_submit_close_front(nc_queue *queue, const nc_site *site, const nc_dense_front *front)
{
    nc_use *use = front->uses;
    *use++ = nc_changes(&site->factor);
    *use++ = nc_changes(&site->schur);
    *use++ = nc_changes(&site->front);
    for (int c = 0; c < 2; c++)
        *use++ = nc_changes(&site->child[c]->schur);
    for (int32_t k = 0; k < front->count; k++)
        *use++ = nc_reads(&front->handles[k]);
    nc_submit(queue, &(nc_task){&codelet, site->placement, 1e4, front->uses,
                                .use_count = (int)(use - front->uses)});
}
