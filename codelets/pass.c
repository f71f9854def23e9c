/* One pass of a parallel loop. Passes touch disjoint memory, and so need no handles. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    const nc_loop *loop = call->argument;
    return loop->body(loop->context, call->index, call->scratch);
}

static nc_codelet codelet = NC_CODELET("pass", run);

void nc_submit_pass(nc_queue *queue, const nc_loop *loop, int64_t index)
{
    const nc_placement in_order = {NC_NO_NODE, NC_ANY_WORKER,
                                   .urgency = 1 - (double)index / (double)loop->count};
    nc_submit(queue, &(nc_task){&codelet, in_order, .cost = 1e6, .argument = loop, .index = index,
                                .name = loop->name});
}
