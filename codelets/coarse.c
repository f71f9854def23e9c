/* Between the two sweeps, solve the coarse system. The list of buffers is the nodes' terms of its
 * right-hand side. */
#include "codelets/codelets.h"
#include "operator/sweeps.h"
#include "policy/costs.h"

enum { FACTOR, SOLUTION };

static nestchol_status run(const nc_call *call)
{
    const nc_pass_job *job = call->argument;
    return nc_solve_coarse(job->pass, call->block[FACTOR], call->list[0], call->scratch,
                           call->block[SOLUTION], job->sums);
}

static double cost(const nc_task *task)
{
    return nc_pass_cost(((const nc_pass_job *)task->argument)->pass->width,
                        2 * nc_bytes_in(task, FACTOR), nc_bytes_in_lists(task));
}

NC_DEFINE_CODELET(codelet, "coarse", run, cost, [FACTOR] = STARPU_R, [SOLUTION] = STARPU_W);

void nc_submit_coarse(nc_queue *queue, nc_pass_job job, nc_data *factor, nc_data_list terms,
                      nc_data *solution)
{
    nc_submit(queue, &(nc_task){&codelet,
                                NC_AT_ONCE,
                                {[FACTOR] = factor, [SOLUTION] = solution},
                                {terms},
                                NC_ARGUMENT(job)});
}
