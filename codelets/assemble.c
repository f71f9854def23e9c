/* Add an inner node's summand and its children's sparse Schur complements. */
#include "codelets/codelets.h"

static nestchol_status run(const nc_call *call)
{
    const nc_factoring *job = call->argument;
    const nc_contribution children[2] = {{call->data[2], call->data[3]},
                                         {call->data[4], call->data[5]}};
    nc_block *front = call->data[1];
    front->arena.worker = call->worker;
    return nc_assemble(call->data[0], children, &job->recipe, call->scratch, front);
}

static nc_codelet codelet = NC_CODELET("assemble", run);

void nc_submit_assemble(nc_queue *queue, const nc_factoring *job, const nc_site *site)
{
    const nc_use uses[] = {nc_reads(&site->summand),           nc_changes(&site->front),
                           nc_reads(&site->child[0]->summand), nc_changes(&site->child[0]->schur),
                           nc_reads(&site->child[1]->summand), nc_changes(&site->child[1]->schur)};
    const double cost = 100.0 * nc_summand_size(nc_summand_at(site));
    nc_submit(queue, &(nc_task){&codelet, site->placement, cost, uses, 6, .argument = job});
}
