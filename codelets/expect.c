/* Hold a receive back until this rank's own work is done: StarPU-MPI polls while one is open, and
 * would take a core from the workers. */
#include "codelets/codelets.h"

enum { INCOMING, AFTER };

static nestchol_status run(const nc_call *call)
{
    (void)call;
    return NESTCHOL_OK;
}

static double cost(const nc_task *task)
{
    (void)task;
    return 0;
}

NC_DEFINE_CODELET(codelet, "expect", run, cost, [INCOMING] = STARPU_W, [AFTER] = STARPU_R);

void nc_submit_expect(nc_queue *queue, nc_data *incoming, nc_data *after)
{
    nc_submit(queue,
              &(nc_task){&codelet, NC_AT_ONCE, .data = {[INCOMING] = incoming, [AFTER] = after}});
}
