/* The task graphs of a solve: PCG a stage at a time, and the residual. */
#include "runtime/private.h"
#include "runtime/trace.h"

typedef struct solve {
    nc_queue *queue;
    nc_forest *forest;
    nc_mapping mapping;
    bool chained; /* each stage's last task submits the next stage, while the caller sleeps */
} solve;

/* Inner nodes are on the critical path, so they outrank the leaves, of which the biggest lead. */
static void map_nodes(const solve *s)
{
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count;
    for (int32_t k = 0; k < count; k++) {
        const int32_t t = sites->order[k], owner = s->forest->factors[t].worker;
        const bool leaf = !sites->site[t].child[0] && !s->forest->tree.node[t].link;
        sites->site[t].placement =
            (nc_placement){t, s->mapping.fixed ? owner % s->queue->workers : NC_ANY_WORKER,
                           .urgency = leaf ? 0.5 - (double)k / count / 2 : 1, .leaf = leaf};
    }
}

static void each_site(const solve *s,
                      void (*submit)(nc_queue *, const nc_handle *, const nc_site *))
{
    const nc_sites *sites = s->forest->sites;
    for (int32_t k = 0; k < s->forest->tree.count; k++)
        submit(s->queue, &sites->cg_handle, &sites->site[sites->order[k]]);
}

static bool has_vectors(const nc_forest *forest, int width)
{
    for (int32_t t = 0; t < forest->tree.count; t++)
        if (forest->sites->vectors[t].width != width)
            return false;
    return true;
}

/* Among ranks all must know that the vectors are there, before any waits for a parcel. */
static nestchol_status load(const solve *s)
{
    nc_sites *sites = s->forest->sites;
    if (!has_vectors(s->forest, sites->cg.width)) {
        nc_store_rewind(&s->forest->vector_store);
        for (int32_t t = 0; t < s->forest->tree.count; t++)
            sites->vectors[t].width = 0;
    }
    for (int32_t k = 0; k < s->forest->tree.count; k++)
        nc_submit_load(s->queue, &sites->cg_handle, &sites->site[sites->order[k]],
                       &s->forest->vector_store);
    if (!s->forest->peers)
        return NESTCHOL_OK;
    NC_TRY(nc_wait(s->queue));
    return nc_agree(s->forest->peers, nc_reserve_ports(s->forest));
}

/* Submit a pass up the tree: the residual of these iterates, or else the forward sweep. */
static void submit_upward(const solve *s, const nc_iterates *iterates)
{
    const nc_sites *sites = s->forest->sites;
    const nc_cargo cargo = iterates ? NC_PRODUCT_UP : NC_SWEEP_UP;
    for (int32_t k = 0; k < s->forest->tree.count; k++) {
        const nc_site *site = &sites->site[sites->order[k]];
        if (s->forest->tree.node[sites->order[k]].link)
            continue;
        if (iterates)
            nc_submit_product(s->queue, iterates, site);
        if (site->child[1])
            nc_receive_at(s->queue, s->forest, site->child[1], cargo);
        if (iterates)
            nc_submit_residual(s->queue, iterates, site);
        else
            nc_submit_forward(s->queue, &sites->cg_handle, site);
        nc_send_from(s->queue, s->forest, site, cargo);
    }
}

static void submit_forward_sweep(const solve *s)
{
    const nc_sites *sites = s->forest->sites;
    submit_upward(s, NULL);
    if (sites->cg.coarse)
        nc_submit_coarse(s->queue, sites->step_uses, s->forest->tree.count + 1);
}

static void submit_backward_sweep(const solve *s, bool product)
{
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count, leaves = nc_leaf_count(&s->forest->tree);
    for (int32_t k = 0; k < count; k++) {
        const bool inner = k < count - leaves;
        const nc_site *site =
            &sites->site[sites->order[inner ? count - 1 - k : k - count + leaves]];
        nc_placement placement = site->placement;
        placement.movable = inner && s->mapping.adjust;
        if (!s->mapping.adjust)
            placement.urgency = 0;
        nc_receive_at(s->queue, s->forest, site, NC_SWEEP_DOWN);
        nc_submit_backward(s->queue, &sites->cg_handle, site, placement, product);
        nc_send_from(s->queue, s->forest, site, NC_SWEEP_DOWN);
    }
}

static void submit_stage(void *context)
{
    solve *s = context;
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count;
    const nc_stage stage = sites->cg.stage;
    const int last_halves = s->forest->peers ? NC_ACT : NC_GATHER | NC_ACT;
    if (stage == NC_DONE || nc_queue_failed(s->queue))
        return;
    /* A probe, which keeps no history, is not among the solve's iterations. */
    s->queue->iteration =
        sites->cg.history ? (int32_t)sites->cg.iterations + (stage == NC_ITERATE) : 0;
    s->queue->batch++;

    if (stage == NC_FINISH)
        each_site(s, nc_submit_store);
    if (stage == NC_ITERATE) {
        if (sites->cg.history)
            nc_mark_iteration(s->queue->iteration);
        submit_backward_sweep(s, true);
        if (s->forest->peers) {
            nc_submit_step(s->queue, sites->step_uses, count + 1, NC_GATHER);
            nc_share_totals(s->queue, s->forest);
        }
        nc_submit_step(s->queue, sites->step_uses, count + 1, last_halves);
    }
    if (stage != NC_FINISH)
        submit_forward_sweep(s);
    if (s->forest->peers) {
        nc_submit_decide(s->queue, &sites->cg_handle, &sites->site[count - 1], NC_GATHER, NULL,
                         NULL);
        nc_share_totals(s->queue, s->forest);
    }
    nc_submit_decide(s->queue, &sites->cg_handle, &sites->site[count - 1], last_halves,
                     s->chained ? submit_stage : NULL, s);
}

nestchol_status nc_forest_solve(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                nc_watch watch)
{
    solve s = {&team->queue, forest, mapping, !watch.monitor && !team->queue.direct};
    nc_cg *cg = nc_forest_cg(forest);
    map_nodes(&s);
    s.queue->iteration = (int32_t)cg->iterations;
    nestchol_status status = load(&s);
    /* Once the stages have begun, a rank must see them through, since the others wait for it. */
    const bool bound = forest->peers && status == NESTCHOL_OK;
    while ((status == NESTCHOL_OK || bound) && cg->stage != NC_DONE) {
        const int64_t before = cg->iterations;
        submit_stage(&s);
        const nestchol_status waited = nc_wait(s.queue);
        status = status ? status : waited;
        if (status == NESTCHOL_OK && cg->iterations > before && watch.monitor)
            cg->cancelled |= watch.monitor(watch.context, cg->iterations, cg->residual) != 0;
        if (cg->cancelled && !forest->peers)
            nc_cg_cancel(cg);
    }
    s.queue->iteration = -1;
    return status;
}

nestchol_status nc_forest_apply(nc_team *team, nc_forest *forest, nc_mapping mapping)
{
    const solve s = {&team->queue, forest, mapping, false};
    map_nodes(&s);
    NC_TRY(load(&s));
    submit_forward_sweep(&s);
    submit_backward_sweep(&s, false);
    each_site(&s, nc_submit_store);
    return nc_wait(s.queue);
}

nestchol_status nc_forest_residual(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                   const nc_iterates *iterates, nc_norms *norms)
{
    const solve s = {&team->queue, forest, mapping, false};
    nc_sites *sites = forest->sites;
    const nc_vectors *root = &sites->vectors[forest->tree.count - 1];
    nestchol_status status = NESTCHOL_OK;
    map_nodes(&s);
    s.queue->iteration = (int32_t)sites->cg.iterations; /* so that it outlasts a cancellation */
    if (forest->peers || !has_vectors(forest, sites->cg.width))
        status = load(&s);
    if (status == NESTCHOL_OK) {
        submit_upward(&s, iterates);
        status = nc_wait(s.queue);
    }
    s.queue->iteration = -1;
    NC_TRY(status);
    for (int c = 0; c < iterates->count; c++)
        norms[c] = root->norms[c];
    return nc_reduce(forest->peers, NC_SUM, (double *)norms, NC_NORM_COUNT * iterates->count);
}
