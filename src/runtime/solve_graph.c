/* PCG's task graph, a round at a time. */
#include "runtime/private.h"
#include "runtime/trace.h"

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

/* Among ranks all must know that the vectors are there, before any waits for a parcel. */
static nestchol_status load(const solve *s)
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
    if (!s->forest->peers)
        return NESTCHOL_OK;
    NC_TRY(nc_wait(s->queue));
    return nc_agree(s->forest->peers, nc_reserve_ports(s->forest));
}

static void submit_forward_sweep(const solve *s)
{
    const nc_sites *sites = s->forest->sites;
    for (int32_t k = 0; k < s->forest->tree.count; k++) {
        const nc_site *site = &sites->site[sites->order[k]];
        if (s->forest->tree.node[sites->order[k]].link)
            continue;
        if (site->child[1])
            nc_receive_at(s->queue, s->forest, site->child[1], NC_SWEEP_UP);
        nc_submit_forward(s->queue, &sites->cg_handle, site);
        nc_send_from(s->queue, s->forest, site, NC_SWEEP_UP);
    }
    if (sites->cg.coarse && sites->cg.round != NC_VERIFY)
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

static void submit_round(void *context)
{
    solve *s = context;
    const nc_sites *sites = s->forest->sites;
    const int32_t count = s->forest->tree.count;
    const nc_round round = sites->cg.round;
    const int last_halves = s->forest->peers ? NC_ACT : NC_GATHER | NC_ACT;
    if (round == NC_DONE || nc_queue_failed(s->queue))
        return;
    s->queue->iteration = (int32_t)sites->cg.iterations + (round == NC_ITERATE);
    s->queue->batch++;

    if (round == NC_VERIFY || (round == NC_START && sites->cg.guessed))
        each_site(s, nc_submit_product);
    if (round == NC_RESUME || round == NC_FINISH)
        each_site(s, nc_submit_store);
    if (round == NC_ITERATE) {
        nc_mark_iteration(s->queue->iteration);
        submit_backward_sweep(s, true);
        if (s->forest->peers) {
            nc_submit_step(s->queue, sites->step_uses, count + 1, NC_GATHER);
            nc_share_totals(s->queue, s->forest);
        }
        nc_submit_step(s->queue, sites->step_uses, count + 1, last_halves);
    }
    if (round != NC_FINISH)
        submit_forward_sweep(s);
    if (s->forest->peers) {
        nc_submit_decide(s->queue, &sites->cg_handle, &sites->site[count - 1], NC_GATHER, NULL,
                         NULL);
        nc_share_totals(s->queue, s->forest);
    }
    nc_submit_decide(s->queue, &sites->cg_handle, &sites->site[count - 1], last_halves,
                     s->chained ? submit_round : NULL, s);
}

nestchol_status nc_forest_solve(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                nc_watch watch)
{
    solve s = {&team->queue, forest, mapping, !watch.monitor && !team->queue.direct};
    nc_cg *cg = nc_forest_cg(forest);
    map_nodes(&s);
    s.queue->iteration = (int32_t)cg->iterations;
    nestchol_status status = load(&s);
    /* Once the rounds have begun, a rank must see them through, since the others wait for it. */
    const bool bound = forest->peers && status == NESTCHOL_OK;
    while ((status == NESTCHOL_OK || bound) && cg->round != NC_DONE) {
        const bool iterating = cg->round == NC_ITERATE;
        submit_round(&s);
        const nestchol_status waited = nc_wait(s.queue);
        status = status ? status : waited;
        if (status == NESTCHOL_OK && iterating && watch.monitor)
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
