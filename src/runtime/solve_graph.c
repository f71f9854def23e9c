/* PCG's task graph, a round at a time. */
#include "runtime/private.h"

typedef struct solve {
    nc_queue *queue;
    nc_forest *forest;
    nc_mapping mapping;
    bool chained; /* each round's last task submits the next round, while the caller sleeps */
} solve;

/* Inner nodes are on the critical path, so they outrank the leaves, of which the biggest lead. */
static void map_nodes(const solve *s)
{
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count;
    for (int32_t k = 0; k < count; k++) {
        const int32_t t = sites->order[k], owner = s->forest->factors[t].worker;
        const bool leaf = !sites->site[t].child[0];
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

static void submit_loads(const solve *s)
{
    nc_sites *sites = s->forest->sites;
    for (int32_t t = 0; t < s->forest->tree.count; t++)
        if (sites->vectors[t].width != sites->cg.width) {
            nc_store_rewind(&s->forest->vector_store);
            for (t = 0; t < s->forest->tree.count; t++)
                sites->vectors[t].width = 0;
        }
    for (int32_t k = 0; k < s->forest->tree.count; k++)
        nc_submit_load(s->queue, &sites->cg_handle, &sites->site[sites->order[k]],
                       &s->forest->vector_store);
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
        nc_submit_backward(s->queue, &sites->cg_handle, site, placement, product);
    }
}

static void submit_round(void *context)
{
    solve *s = context;
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count;
    const nc_round round = sites->cg.round;
    if (round == NC_DONE || nc_queue_failed(s->queue))
        return;
    s->queue->iteration = (int32_t)sites->cg.iterations + (round == NC_ITERATE);
    s->queue->batch++;
    if (round == NC_START)
        submit_loads(s);
    if (round == NC_VERIFY || (round == NC_START && sites->cg.guessed))
        each_site(s, nc_submit_product);
    if (round == NC_RESUME || round == NC_FINISH)
        each_site(s, nc_submit_store);
    if (round == NC_ITERATE) {
        submit_backward_sweep(s, true);
        nc_submit_step(s->queue, sites->step_uses, count + 1);
    }
    if (round != NC_FINISH)
        each_site(s, nc_submit_forward);
    nc_submit_decide(s->queue, &sites->cg_handle, &sites->site[count - 1],
                     s->chained ? submit_round : NULL, s);
}

nestchol_status nc_forest_solve(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                nc_watch watch)
{
    solve s = {&team->queue, forest, mapping, !watch.monitor && !team->queue.direct};
    nc_cg *cg = nc_forest_cg(forest);
    nestchol_status status = NESTCHOL_OK;
    map_nodes(&s);
    while (status == NESTCHOL_OK && cg->round != NC_DONE) {
        const bool iterating = cg->round == NC_ITERATE;
        submit_round(&s);
        status = nc_wait(s.queue);
        if (status == NESTCHOL_OK && iterating && watch.monitor &&
            watch.monitor(watch.context, cg->iterations, cg->residual))
            nc_cg_cancel(cg);
    }
    s.queue->iteration = -1;
    return status;
}

nestchol_status nc_forest_apply(nc_team *team, nc_forest *forest, nc_mapping mapping)
{
    const solve s = {&team->queue, forest, mapping, false};
    map_nodes(&s);
    submit_loads(&s);
    each_site(&s, nc_submit_forward);
    submit_backward_sweep(&s, false);
    each_site(&s, nc_submit_store);
    return nc_wait(s.queue);
}
