/* Empty a parcel from another rank. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    const nc_parcel *parcel = call->data[0];
    if (call->index == NC_SCHUR)
        return nc_unpack_schur(parcel, call->data[1],
                               nc_store_arena((nc_store *)call->argument, call->scratch),
                               call->data[2], call->data[3]);
    if (call->index < NC_SCHUR) {
        nc_unpack_sweep(parcel, (nc_sweep)call->index, call->data[1]);
        return NESTCHOL_OK;
    }
    nc_cg *cg = call->data[1];
    if (call->index == NC_TOTALS_DOWN)
        cg->totals = (nc_totals){0};
    nc_add_totals((const nc_totals *)parcel->bytes, &cg->totals);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("import", run);

void nc_submit_import(nc_queue *queue, const nc_shipment *shipment, nc_store *store)
{
    nc_use uses[4] = {nc_reads(shipment->parcel)};
    int count = 1;
    for (; count < 4 && shipment->cargo[count - 1]; count++)
        uses[count] = nc_changes(shipment->cargo[count - 1]);
    nc_submit(queue,
              &(nc_task){&codelet, NC_AT_ONCE, 1e4, uses, count, store, .index = shipment->kind});
}
