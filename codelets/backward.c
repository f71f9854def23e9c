/* A node's backward sweep, fused with the new direction and its product with A. */
#include "codelets/codelets.h"

enum { ROOT_USES = 4, SECOND_CHILD = 1, PRODUCT = 2 };

static nestchol_status run(const nc_call *call)
{
    const nc_vectors *parent = call->count > ROOT_USES ? call->data[ROOT_USES] : NULL;
    nc_backward_step(call->data[0], parent, (int)call->index & SECOND_CHILD, call->index & PRODUCT,
                     call->data[1]);
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("backward", run);

void nc_submit_backward(nc_queue *queue, const nc_handle *cg, const nc_site *site,
                        nc_placement placement, bool product)
{
    const nc_site *parent = site->parent;
    const nc_use uses[] = {nc_reads(cg), nc_changes(&site->vectors), nc_reads(&site->factor),
                           nc_reads(&site->summand), nc_reads(parent ? &parent->vectors : NULL)};
    const nc_summand *s = nc_summand_at(site);
    const int64_t entries = nc_factor_entries(site->factor.data) + s->matrix.entries;
    const int flags =
        (parent && parent->child[1] == site ? SECOND_CHILD : 0) | (product ? PRODUCT : 0);
    nc_submit(queue, &(nc_task){&codelet, placement, nc_pass_cost(cg, (double)entries, s->own),
                                uses, ROOT_USES + (parent != NULL), .index = flags});
}
