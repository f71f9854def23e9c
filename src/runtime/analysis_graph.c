#include "runtime/analysis_graph.h"

#include "base/blas.h"
#include "runtime/executor_private.h"
#include "runtime/tree_data_private.h"

/* The order of submission is also that of urgency. */
static void place_in_order(const nc_tree_data *data)
{
    const nc_nodes *nodes = data->nodes;
    for (int32_t k = 0; k < data->tree.count; k++)
        nodes->order[k]->placement =
            (nc_placement){(int32_t)(nodes->order[k] - nodes->node), NC_ANY_WORKER,
                           .urgency = 1 - (double)k / data->tree.count};
}

nestchol_status nc_run_analysis(nc_executor *executor, nc_tree_data *data,
                                const nc_summand_recipe *recipe, const nc_rule *rule)
{
    nc_queue *queue = &executor->queue;
    NC_TRY(nc_open_nodes(data, executor->attached ? executor->runtime.workers : 1, queue->movable));
    nc_reuse_blocks(data, NC_SUMMANDS);
    place_in_order(data);
    for (int32_t k = 0; k < data->tree.count; k++) {
        nc_node_data *node = data->nodes->order[k];
        nc_submit_summand(queue, recipe, node);
        if (rule && rule->analyse && !node->child[0] && !node->remote)
            nc_submit_symbolic(queue, rule, node);
    }
    const nestchol_status status = nc_wait(queue);
    nc_empty_transient_blocks(data);
    return status ? status : nc_open_lists(data);
}

nestchol_status nc_spread_coarse_space(nc_executor *executor, nc_tree_data *data,
                                       nc_coarse_space *space)
{
    nc_queue *queue = &executor->queue;
    NC_TRY(nc_blas_hold(1));
    nc_submit_coarse_factor(queue, space, &data->nodes->coarse_factor);
    const nestchol_status factored = nc_wait(queue);
    nc_blas_release();
    NC_TRY(factored);
    place_in_order(data);
    for (int32_t k = 0; k < data->tree.count; k++)
        nc_submit_coarse_basis(queue, space, data->nodes->order[k]);
    NC_TRY(nc_wait(queue));
    data->has_coarse = true;
    return NESTCHOL_OK;
}
