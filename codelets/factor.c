/* Factor a node, and leave its Schur complement. */
#include "codelets/codelets.h"
#include "factor/levels.h"

static nestchol_status factor_node(const nc_call *call, nc_factor *factor)
{
    const nc_factoring *job = call->argument;
    const nc_node *node = &job->tree->node[call->index];
    const nc_summand *summand = call->data[0];
    nc_block *front = nc_is_leaf(node) ? NULL : call->data[1], *schur = call->data[3];
    schur->arena.worker = call->worker;
    nc_arena *arena = nc_store_arena(job->store, call->scratch);
    if (job->recipe.rule == NC_DIAGONAL)
        return nc_factor_start(summand, NC_DIAGONAL, arena, factor);
    if (job->recipe.rule == NC_EXACT)
        return nc_factor_supernodes(summand, &job->supernodes[call->index], &job->recipe, arena,
                                    call->scratch, factor, schur);
    return nc_factor_levels(summand, front, &job->recipe, node->path, arena, call->scratch, factor,
                            schur);
}

static nestchol_status run(const nc_call *call)
{
    nc_factor *factor = call->data[2];
    NC_TRY(factor_node(call, factor));
    factor->worker = call->worker;
    return NESTCHOL_OK;
}

static nc_codelet codelet = NC_CODELET("factor", run);

double nc_factor_cost(const nc_factoring *job, const nc_site *site)
{
    const nc_summand *s = nc_summand_at(site);
    const double entries = (double)s->matrix.entries, size = nc_summand_size(s);
    if (job->recipe.rule == NC_DIAGONAL)
        return s->own;
    if (job->recipe.rule == NC_EXACT && site->child[0])
        return nc_front_flops(size, s->own) / 40 + size * size;
    if (job->recipe.rule == NC_EXACT) {
        const nc_supernodes *supernodes = &job->supernodes[site->placement.node];
        return supernodes->flops / 40 + 8 * supernodes->entries;
    }
    const double per_entry = job->recipe.rule == NC_SAMPLE ? 15 : 150;
    return per_entry * (entries + (site->child[0] ? 30.0 * s->own + 3 * size : 8 * size));
}

void nc_submit_factor(nc_queue *queue, const nc_factoring *job, const nc_site *site)
{
    const nc_use uses[] = {nc_reads(&site->summand), nc_changes(&site->front),
                           nc_changes(&site->factor), nc_changes(&site->schur)};
    nc_submit(queue, &(nc_task){&codelet, site->placement, nc_factor_cost(job, site), uses, 4,
                                .argument = job, .index = site->placement.node});
}
