/* Hold a receive back until this rank's own work is done: StarPU-MPI polls while one is open, and
 * would take a core from the workers. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    (void)call;
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("expect", run);

void nc_submit_expect(nc_queue *queue, const nc_handle *parcel, const nc_handle *after)
{
    const nc_use uses[] = {nc_changes(parcel), nc_reads(after)};
    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, 0, uses, .use_count = 2});
}
