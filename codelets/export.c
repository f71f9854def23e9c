/* Fill a parcel for another rank. */
#include <string.h>

#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    nc_parcel *parcel = call->data[0];
    if (call->index == NC_SCHUR)
        return nc_pack_schur(call->data[1], call->data[3], parcel);
    if (call->index < NC_SCHUR) {
        nc_pack_sweep(call->data[1], (nc_sweep)call->index, parcel);
        return NESTCHOL_OK;
    }
    const nc_cg *cg = call->data[1];
    parcel->size = sizeof cg->totals;
    memcpy(parcel->bytes, &cg->totals, sizeof cg->totals);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("export", run);

void nc_submit_export(nc_queue *queue, const nc_shipment *shipment)
{
    nc_use uses[4] = {nc_changes(shipment->parcel)};
    int count = 1;
    for (; count < 4 && shipment->cargo[count - 1]; count++)
        uses[count] = nc_reads(shipment->cargo[count - 1]);
    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, 1e4, uses, count, .index = shipment->kind});
}
