/* Factor the coarse matrix. This also sets the positions and the scales in the space. */
#include "codelets/codelets.h"

enum { FACTOR };

typedef struct argument {
    nc_coarse_space *space;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    return nc_factor_coarse_space(job->space, call->scratch, call->block[FACTOR]);
}

static double cost(const nc_task *task)
{
    const nc_csr *product = &((const argument *)task->argument)->space->product;
    return 200 * (double)product->start[product->n];
}

NC_DEFINE_CODELET(codelet, "coarse_factor", run, cost, [FACTOR] = STARPU_W);

void nc_submit_coarse_factor(nc_queue *queue, nc_coarse_space *space, nc_data *factor)
{
    const argument job = {space};
    nc_submit(queue, &(nc_task){&codelet, NC_AT_ONCE, {[FACTOR] = factor}, NC_ARGUMENT(job)});
}
