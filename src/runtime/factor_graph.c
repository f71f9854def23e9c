#include "runtime/factor_graph.h"

#include <math.h>

#include "base/blas.h"
#include "policy/costs.h"
#include "runtime/executor_private.h"
#include "runtime/ranks.h"

/* A task is as urgent as the path from it to the root is long, in a few classes. Within a class
 * the leaves go in the tree's order, and inner nodes that have plenty of others beside them go
 * first of all: so siblings end together, and their Schur complements are freed while still warm.
 */
static void set_urgencies(const nc_tree_data *data, const nc_rule *rule, int workers)
{
    enum { CLASSES = 4 };
    double longest = 1;
    for (int32_t t = data->tree.count - 1; t >= 0; t--) {
        nc_node_data *node = &data->nodes->node[t];
        const double above = node->parent ? node->parent->placement.urgency : 0;
        const double path = nc_node_cost(rule, node->facts, !node->child[0]) + above;
        node->placement = (nc_placement){t, NC_ANY_WORKER, path, .leaf = !node->child[0]};
        longest = fmax(longest, path);
    }
    for (int32_t t = 0; t < data->tree.count; t++) {
        nc_placement *placement = &data->nodes->node[t].placement;
        const bool low = !placement->leaf && ldexp(1, data->tree.node[t].depth) >= 2 * workers;
        placement->urgency = low ? 1 : ceil(CLASSES * placement->urgency / longest) / (CLASSES + 1);
    }
}

/* Dense fronts have work for all workers up to the root, and Schur complements as large as the
 * factor. In the tree's own order, few of those are alive at once. */
static void keep_tree_order(const nc_tree_data *data)
{
    for (int32_t t = 0; t < data->tree.count; t++)
        data->nodes->node[t].placement =
            (nc_placement){t, NC_ANY_WORKER, 1 - (t + 1.0) / data->tree.count,
                           .leaf = nc_is_leaf(&data->tree.node[t])};
}

static void begin_node(const nc_rule *rule, nc_node_data *node)
{
    node->facts->factor = (nc_factor_facts){0};
    node->shape = nc_shape_of(rule, node->facts, !node->child[0]);
    node->strips.count = node->shape.strips;
    node->schur.count = node->shape.schur_blocks;
}

static void discard(nc_queue *queue, nc_data_list blocks)
{
    for (int k = 0; k < blocks.count; k++)
        nc_submit_discard(queue, &blocks.data[k]);
}

static void submit_assembly(nc_queue *queue, const nc_tree_data *data, const nc_recipe *recipe,
                            nc_node_data *node)
{
    const nc_data_list left = node->child[0]->schur, right = node->child[1]->schur;
    nc_receive_over(queue, data, node->child[1], right,
                    left.count > 0 ? &left.data[left.count - 1] : NULL);
    if (node->shape.sparse_front)
        nc_submit_assemble(queue, recipe, node);
    else
        for (int j = 0; j < node->strips.count + node->schur.count; j++)
            nc_submit_assemble_strip(queue, recipe, node, j);
    discard(queue, left);
    discard(queue, right);
}

/* A right-looking Cholesky factorization. */
static void submit_strips(nc_queue *queue, const nc_recipe *recipe, nc_node_data *node)
{
    for (int k = 0; k < node->strips.count; k++) {
        nc_submit_factor_strip(queue, recipe, node, k);
        for (int j = k + 1; j < node->strips.count + node->schur.count; j++)
            nc_submit_update_strip(queue, recipe, node, k, j);
    }
}

static nestchol_status run_graph(nc_queue *queue, nc_tree_data *data, const nc_recipe *recipe)
{
    NC_TRY(nc_count_remote_blocks(data));
    for (int32_t k = 0; k < data->tree.count; k++) {
        nc_node_data *node =
            recipe->rule->fronts == NC_DENSE_FRONTS ? &data->nodes->node[k] : data->nodes->order[k];
        if (node->remote)
            continue;
        if (node->shape.sparse_front || node->shape.dense_front)
            submit_assembly(queue, data, recipe, node);
        nc_submit_factor(queue, recipe, data->tree.node[node->placement.node].path, node);
        submit_strips(queue, recipe, node);
        nc_send_over(queue, data, node, node->schur);
    }
    return nc_wait(queue);
}

/* A worker that was held up factors fewer leaves, and would then wait in every iteration. So a leaf
 * moves to the idlest worker where its own has well over a leaf more to do. */
static void even_out_leaves(const nc_tree_data *data, int workers)
{
    nc_node_data *const *leaf = data->nodes->order;
    const int32_t leaves = nc_leaf_count(&data->tree);
    double load[NC_MOST_WORKERS] = {0};
    for (int32_t k = 0; k < leaves; k++)
        load[leaf[k]->facts->worker] += nc_node_iteration_cost(leaf[k]->facts);
    for (int32_t k = leaves - 1; k >= 0; k--) {
        int *owner = &leaf[k]->facts->worker, idlest = 0;
        for (int w = 1; w < workers; w++)
            idlest = load[w] < load[idlest] ? w : idlest;
        const double cost = nc_node_iteration_cost(leaf[k]->facts);
        if (load[*owner] - load[idlest] > 1.25 * cost) {
            load[*owner] -= cost;
            load[idlest] += cost;
            *owner = idlest;
        }
    }
}

/* A node belongs to the worker that factored it. Many have a hand in a front of strips, which so
 * goes to the owner of a child. */
static void choose_owners(const nc_tree_data *data, int workers)
{
    even_out_leaves(data, workers);
    for (nc_node_data *node = data->nodes->node; node < data->nodes->node + data->tree.count;
         node++)
        if (node->strips.count > 0)
            node->facts->worker = node->child[0]->facts->worker;
}

nestchol_status nc_run_factorization(nc_executor *executor, nc_tree_data *data,
                                     const nc_recipe *recipe)
{
    nc_queue *queue = &executor->queue;
    const nc_rule *rule = recipe->rule;
    nc_reuse_blocks(data, NC_FACTORS);
    nc_reuse_blocks(data, NC_VECTORS);
    data->nodes->pages_moved = false;
    for (int32_t t = 0; t < data->tree.count; t++)
        begin_node(rule, &data->nodes->node[t]);
    if (rule->fronts == NC_DENSE_FRONTS)
        keep_tree_order(data);
    else
        set_urgencies(data, rule, queue->workers);
    const nestchol_status held = rule->uses_blas ? nc_blas_hold(queue->workers) : NESTCHOL_OK;
    nestchol_status status = nc_agree(nc_reducer_of(data), held);
    if (status == NESTCHOL_OK)
        status = run_graph(queue, data, recipe);
    if (rule->uses_blas && held == NESTCHOL_OK)
        nc_blas_release();
    nc_empty_transient_blocks(data);
    if (status == NESTCHOL_OK)
        choose_owners(data, queue->workers);
    return nc_conclude(nc_reducer_of(data), status);
}
