/* One turn of a parallel loop. The turns work on disjoint parts of the caller's arrays, or of
 * arrays that last for one call, and so have no buffers. */
#include "codelets/codelets.h"

typedef struct argument {
    const nc_loop *loop;
    int64_t index;
} argument;

static nestchol_status run(const nc_call *call)
{
    const argument *turn = call->argument;
    return turn->loop->body(turn->loop->context, turn->index, call->scratch);
}

/* Loops are cut into turns of about a millisecond. */
static double cost(const nc_task *task)
{
    (void)task;
    return 1e6;
}

NC_DEFINE_CODELET(codelet, "loop", run, cost, STARPU_NONE);

void nc_submit_loop(nc_queue *queue, const nc_loop *loop, int64_t index)
{
    const argument turn = {loop, index};
    const nc_placement in_order = {NC_NO_NODE, NC_ANY_WORKER,
                                   .urgency = 1 - (double)index / (double)loop->count};
    nc_submit(queue, &(nc_task){&codelet, in_order, NC_ARGUMENT(turn), .name = loop->name});
}
