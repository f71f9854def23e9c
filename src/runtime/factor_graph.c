/* The factorization's task graph. StarPU orders the tasks by their handles, and places them. */
#include <math.h>

#include "base/numbers.h"
#include "runtime/private.h"

/* A task is as urgent as the path from it to the root is long, in a few classes. Within a class
 * the leaves go in the tree's order, and inner nodes that have plenty of others beside them go
 * first of all: so siblings end together, and their Schur complements are freed while still warm.
 */
static void set_urgencies(const nc_factoring *job, int workers, nc_site *site)
{
    enum { CLASSES = 4 };
    double longest = 1;
    for (int32_t t = job->tree->count - 1; t >= 0; t--) {
        site[t].placement = (nc_placement){t, NC_ANY_WORKER, .leaf = !site[t].child[0]};
        site[t].placement.urgency = nc_factor_cost(job, &site[t]) +
                                    (site[t].parent ? site[t].parent->placement.urgency : 0);
        longest = fmax(longest, site[t].placement.urgency);
    }
    for (int32_t t = 0; t < job->tree->count; t++) {
        const bool low = site[t].child[0] && ldexp(1, job->tree->node[t].depth) >= 2 * workers;
        site[t].placement.urgency =
            low ? 1 : ceil(CLASSES * site[t].placement.urgency / longest) / (CLASSES + 1);
    }
}

static nestchol_status plan_front(const nc_queue *queue, const nc_summand *summand,
                                  const nc_factoring *job, nc_arena *arena, nc_dense_front *front)
{
    const int32_t pivot_strips = nc_strip_count(summand->own);
    const int32_t count = pivot_strips + nc_strip_count(summand->halo);
    front->strips = NC_NEW(arena, nc_strip, count);
    front->handles = NC_NEW(arena, nc_handle, count);
    front->uses = NC_NEW(arena, nc_use, count + 8);
    NC_CHECK(arena);
    front->job = job;
    front->pivot_strips = pivot_strips;
    front->count = count;
    for (int32_t k = 0; k < count; k++)
        nc_register(queue, &front->strips[k], sizeof(nc_strip), &front->handles[k]);
    return NESTCHOL_OK;
}

/* A right-looking Cholesky factorization by strips. */
static void submit_front(nc_queue *queue, const nc_site *site, const nc_dense_front *front)
{
    nc_submit_open_front(queue, site, front);
    for (int32_t j = 0; j < front->count; j++)
        nc_submit_assemble_strip(queue, site, &front->handles[j]);
    for (int32_t k = 0; k < front->pivot_strips; k++) {
        nc_submit_factor_strip(queue, site, &front->handles[k]);
        for (int32_t j = k + 1; j < front->count; j++)
            nc_submit_update_strip(queue, site, &front->handles[k], &front->handles[j]);
    }
    nc_submit_close_front(queue, site, front);
}

static void submit_node(nc_queue *queue, nc_forest *forest, const nc_factoring *job,
                        const nc_site *site, const nc_dense_front *front)
{
    if (job->recipe.rule == NC_DIAGONAL) {
        nc_submit_factor(queue, job, site);
        return;
    }
    if (forest->tree.node[site->placement.node].link)
        return;
    if (site->child[1])
        nc_receive_at(queue, forest, site->child[1], NC_SCHUR);
    if (site->child[0] && job->recipe.rule == NC_EXACT) {
        submit_front(queue, site, front);
    } else {
        if (site->child[0])
            nc_submit_assemble(queue, job, site);
        nc_submit_factor(queue, job, site);
    }
    nc_send_from(queue, forest, site, NC_SCHUR);
}

static nestchol_status run_graph(nc_queue *queue, nc_forest *forest, const nc_factoring *job,
                                 nc_arena *arena, nc_dense_front *fronts)
{
    for (int32_t t = 0; job->recipe.rule == NC_EXACT && t < forest->tree.count; t++)
        if (!nc_is_leaf(&forest->tree.node[t]))
            NC_TRY(plan_front(queue, &forest->summands[t], job, arena, &fronts[t]));
    nc_empty_ports(forest->sites);
    NC_TRY(nc_agree(forest->peers, NESTCHOL_OK));
    for (int32_t k = 0; k < forest->tree.count; k++) {
        const int32_t t = forest->sites->order[k];
        submit_node(queue, forest, job, &forest->sites->site[t], &fronts[t]);
    }
    const nestchol_status status = nc_wait(queue);
    nc_empty_ports(forest->sites);
    return status;
}

static double sweep_cost(const nc_forest *forest, int32_t t)
{
    const nc_summand *summand = &forest->summands[t];
    return (double)nc_factor_entries(&forest->factors[t]) + 0.5 * (double)summand->matrix.entries +
           6.0 * summand->own;
}

/* A worker that was held up factors fewer leaves, and would then wait in every iteration. So a leaf
 * moves to the idlest worker where its own has well over a leaf more to do. */
static void even_out_leaves(const nc_forest *forest, int workers)
{
    const int32_t leaves = nc_leaf_count(&forest->tree), *order = forest->sites->order;
    double load[NC_MOST_WORKERS] = {0};
    for (int32_t k = 0; k < leaves; k++)
        load[forest->factors[order[k]].worker] += sweep_cost(forest, order[k]);
    for (int32_t k = leaves - 1; k >= 0; k--) {
        int32_t *owner = &forest->factors[order[k]].worker, idlest = 0;
        for (int w = 1; w < workers; w++)
            idlest = load[w] < load[idlest] ? w : idlest;
        const double cost = sweep_cost(forest, order[k]);
        if (load[*owner] - load[idlest] > 1.25 * cost) {
            load[*owner] -= cost;
            load[idlest] += cost;
            *owner = idlest;
        }
    }
}

static void empty_block(nc_block *block)
{
    nc_arena_free(&block->arena);
    *block = (nc_block){.arena = block->arena};
}

nestchol_status nc_forest_factor(nc_team *team, nc_forest *forest, const nc_factor_recipe *recipe)
{
    NC_TRY(nc_agree(forest->peers, nc_open_sites(team, forest)));
    nc_sites *sites = forest->sites;
    nc_arena arena = {.ledger = forest->ledger};
    nc_dense_front *fronts = NC_ZEROS(&arena, nc_dense_front, forest->tree.count);
    nestchol_status status = NESTCHOL_OUT_OF_MEMORY;
    if (fronts) {
        const nc_factoring job = {*recipe, &forest->tree, forest->supernodes,
                                  &forest->factor_store};
        nc_store_rewind(&forest->factor_store);
        nc_store_rewind(&forest->vector_store);
        set_urgencies(&job, team->queue.workers, sites->site);
        const bool dense = recipe->rule == NC_DROP || recipe->rule == NC_EXACT;
        const nestchol_status held = dense ? nc_blas_hold(team->queue.workers) : NESTCHOL_OK;
        status = held ? held : run_graph(&team->queue, forest, &job, &arena, fronts);
        if (dense && held == NESTCHOL_OK)
            nc_blas_release();
    }
    for (int32_t t = 0; fronts && t < forest->tree.count; t++) {
        for (int32_t k = 0; k < fronts[t].count; k++)
            nc_unregister(&fronts[t].handles[k]);
        empty_block(&sites->fronts[t]);
        empty_block(&sites->schurs[t]);
        sites->vectors[t] =
            (nc_vectors){&forest->summands[t], &forest->factors[t],
                         .part = forest->coarse.modes ? &forest->coarse.parts[t] : NULL};
    }
    nc_arena_free(&arena);
    if (status == NESTCHOL_OK)
        even_out_leaves(forest, team->queue.workers);
    return nc_conclude(forest->peers, status);
}
