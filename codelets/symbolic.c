/* The symbolic factorization of a leaf. */
#include "codelets/codelets.h"

enum { SUMMAND, SYMBOLIC };

typedef struct argument {
    const nc_rule *rule;
    nc_forecast *forecast;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *job = call->argument;
    const nc_summand summand = nc_open_summand(call->block[SUMMAND]);
    return job->rule->analyse(&summand, call->scratch, call->block[SYMBOLIC], job->forecast);
}

static double cost(const nc_task *task)
{
    return 2 * nc_bytes_in(task, SUMMAND);
}

NC_DEFINE_CODELET(codelet, "symbolic", run, cost, [SUMMAND] = STARPU_R, [SYMBOLIC] = STARPU_W);

void nc_submit_symbolic(nc_queue *queue, const nc_rule *rule, nc_node_data *leaf)
{
    const argument job = {rule, &leaf->facts->forecast};
    nc_submit(queue, &(nc_task){&codelet,
                                leaf->placement,
                                {[SUMMAND] = &leaf->summand, [SYMBOLIC] = &leaf->symbolic},
                                NC_ARGUMENT(job)});
}
