#include "runtime/solve_graph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "runtime/executor_private.h"
#include "runtime/ranks.h"

enum { PASSES_REMEMBERED = 256 }; /* see nc_forget_readers */

/* Inner nodes are on the critical path, so they outrank the leaves, of which the biggest lead. */
static void map_nodes(const nc_tree_operator *self)
{
    const nc_nodes *nodes = self->data->nodes;
    const int32_t count = self->data->tree.count;
    for (int32_t k = 0; k < count; k++) {
        nc_node_data *node = nodes->order[k];
        const int owner = node->facts->worker % self->executor->queue.workers;
        const bool leaf = !node->child[0];
        node->placement = (nc_placement){
            (int32_t)(node - nodes->node), self->mapping.fixed ? owner : NC_ANY_WORKER,
            .urgency = leaf ? 0.5 - (double)k / count / 2 : 1, .leaf = leaf};
    }
}

/* ---- Before a pass ---- */

/* Pages move once for each factor, and only to a pinned owner. StarPU moves movable data itself. */
static void submit_moves(const nc_tree_operator *self)
{
    nc_executor *executor = self->executor;
    nc_nodes *nodes = self->data->nodes;
    if (nodes->pages_moved || executor->queue.direct || nodes->movable || !executor->numa ||
        !self->mapping.fixed)
        return;
    nodes->pages_moved = true;
    for (nc_node_data *node = nodes->node; node < nodes->node + self->data->tree.count; node++)
        if (!node->remote && executor->home[node->placement.worker])
            nc_submit_move(&executor->queue, node, executor->numa,
                           executor->home[node->placement.worker]);
}

static void submit_allocations(const nc_tree_operator *self, int count)
{
    nc_nodes *nodes = self->data->nodes;
    const int width = self->op.pass.width;
    if (nodes->width == width && nodes->vector_count >= count)
        return;
    nc_reuse_blocks(self->data, NC_VECTORS);
    nodes->width = width;
    nodes->vector_count = count;
    for (int32_t k = 0; k < self->data->tree.count; k++)
        if (!nodes->order[k]->remote)
            nc_submit_allocate(&self->executor->queue, nodes->order[k], width, count);
}

static void forget_readers(nc_queue *queue, const nc_tree_data *data)
{
    nc_nodes *nodes = data->nodes;
    nc_forget_readers(queue, &nodes->coarse_factor);
    for (nc_node_data *node = nodes->node; node < nodes->node + data->tree.count; node++) {
        nc_forget_readers(queue, &node->summand);
        nc_forget_readers(queue, &node->factor);
        nc_forget_readers(queue, &node->coarse_basis);
        for (int k = 0; k < node->strips.count; k++)
            nc_forget_readers(queue, &node->strips.data[k]);
    }
}

/* In StarPU's own trace, if it is writing one. */
static void mark_iteration(int32_t iteration)
{
    char text[32];
    snprintf(text, sizeof text, "iteration %d", iteration);
    starpu_fxt_trace_user_event_string(text);
}

static void begin_graph(nc_tree_operator *self, int32_t iteration, int vector_count)
{
    nc_queue *queue = &self->executor->queue;
    self->was_direct = nc_bypass_if_alone(self->executor, self->data->tree.count);
    queue->iteration = iteration;
    if (iteration > self->marked && !queue->direct)
        mark_iteration(self->marked = iteration);
    if (++self->data->nodes->passes % PASSES_REMEMBERED == 0)
        forget_readers(queue, self->data);
    submit_allocations(self, vector_count);
    submit_moves(self);
}

/* A task that fails leaves its node without vectors. */
static nestchol_status end_graph(const nc_tree_operator *self)
{
    const nestchol_status status = nc_wait(&self->executor->queue);
    self->executor->queue.direct = self->was_direct;
    self->executor->queue.iteration = -1;
    if (status != NESTCHOL_OK)
        self->data->nodes->width = 0;
    return status;
}

/* ---- Passes ---- */

static nc_result *result_of(const nc_tree_operator *self, const nc_node_data *node)
{
    return &self->data->nodes->result[node->placement.node];
}

static nc_pass_job job_of(const nc_tree_operator *self, const nc_node_data *node)
{
    return (nc_pass_job){&self->op.pass, &result_of(self, node)->sums};
}

static nc_data_list border_of(nc_node_data *node)
{
    return (nc_data_list){&node->border, 1};
}

static bool solves_coarse(const nc_tree_operator *self)
{
    const nc_pass *pass = &self->op.pass;
    return self->data->has_coarse && pass->direction == NC_UP && pass->z != NC_NO_VECTOR;
}

/* A pass up the tree: the residual of these iterates, or else the operator's. */
static void submit_upward(const nc_tree_operator *self, const nc_iterates *iterates)
{
    nc_queue *queue = &self->executor->queue;
    for (int32_t k = 0; k < self->data->tree.count; k++) {
        nc_node_data *node = self->data->nodes->order[k], *const *child = node->child;
        if (node->remote)
            continue;
        if (child[1])
            nc_receive_over(queue, self->data, child[1], border_of(child[1]), &child[0]->border);
        if (iterates)
            nc_submit_residual(queue, iterates, node, result_of(self, node)->norms);
        else
            nc_submit_forward(queue, job_of(self, node), node, solves_coarse(self));
        nc_send_over(queue, self->data, node, border_of(node));
    }
}

static void submit_coarse(const nc_tree_operator *self)
{
    nc_nodes *nodes = self->data->nodes;
    const int32_t count = self->data->tree.count;
    nc_submit_coarse(
        &self->executor->queue, (nc_pass_job){&self->op.pass, &nodes->result[count].sums},
        &nodes->coarse_factor, (nc_data_list){nodes->coarse_terms, count}, &nodes->coarse_solution);
}

/* The inner nodes from the top down, and then the leaves. */
static void submit_downward(const nc_tree_operator *self)
{
    nc_queue *queue = &self->executor->queue;
    nc_nodes *nodes = self->data->nodes;
    const int32_t count = self->data->tree.count, inner = count - nc_leaf_count(&self->data->tree);
    for (int32_t k = 0; k < count; k++) {
        nc_node_data *node = nodes->order[k < inner ? count - 1 - k : k - inner];
        if (node->remote)
            continue;
        nc_placement placement = node->placement;
        placement.flexible = k < inner && self->mapping.adjust;
        if (!self->mapping.adjust)
            placement.urgency = 0;
        nc_receive_over(queue, self->data, node, border_of(node), NULL);
        nc_submit_backward(queue, job_of(self, node), node, placement,
                           self->data->has_coarse ? &nodes->coarse_solution : NULL);
        if (node->child[1])
            nc_send_over(queue, self->data, node->child[1], border_of(node->child[1]));
    }
}

static void submit_locally(const nc_tree_operator *self)
{
    for (int32_t k = 0; k < self->data->tree.count; k++) {
        nc_node_data *node = self->data->nodes->order[k];
        if (!node->remote)
            nc_submit_update(&self->executor->queue, job_of(self, node), node);
    }
}

/* In the tree's order, so that the bits never depend on the schedule. */
static void add_sums(const nc_tree_operator *self, double *total)
{
    const nc_nodes *nodes = self->data->nodes;
    const int32_t count = self->data->tree.count;
    for (int32_t t = 0; t < count + solves_coarse(self); t++)
        for (int k = 0; k < NC_SUM_COUNT && (t == count || !nodes->node[t].remote); k++)
            total[k] += nodes->result[t].sums.all[k];
}

static nestchol_status run_pass(nc_operator *op, nc_sums *sums)
{
    nc_tree_operator *self = (nc_tree_operator *)op;
    begin_graph(self, op->iteration, op->vector_count);
    if (op->pass.direction == NC_UP)
        submit_upward(self, NULL);
    else if (op->pass.direction == NC_DOWN)
        submit_downward(self);
    else
        submit_locally(self);
    if (solves_coarse(self))
        submit_coarse(self);
    NC_TRY(end_graph(self));

    double total[NC_SUM_COUNT + 1] = {0}; /* and the processes that were asked to stop */
    add_sums(self, total);
    total[NC_SUM_COUNT] = op->stop_asked || self->executor->queue.cancelled;
    NC_TRY(nc_reduce(nc_reducer_of(self->data), NC_SUM, total, NC_SUM_COUNT + 1));
    memcpy(sums->all, total, sizeof sums->all);
    op->stopped = total[NC_SUM_COUNT] > 0;
    return NESTCHOL_OK;
}

void nc_open_operator(nc_executor *executor, nc_tree_data *data, nc_mapping mapping, nc_isa isa,
                      int count, nc_tree_operator *self)
{
    *self = (nc_tree_operator){{run_pass, .alone = !data->distribution, .iteration = -1,
                                .pass = {.isa = isa, .width = count == 1 ? 1 : NC_BATCH}},
                               executor,
                               data,
                               .mapping = mapping};
    map_nodes(self);
}

/* ---- The residual and the magnitude ---- */

nestchol_status nc_run_residual(nc_tree_operator *self, const nc_iterates *iterates,
                                nc_norms *norms)
{
    const nc_nodes *nodes = self->data->nodes;
    begin_graph(self, 0, NC_RESIDUAL_VECTORS);
    submit_upward(self, iterates);
    NC_TRY(end_graph(self));
    for (int c = 0; c < iterates->count; c++) {
        norms[c] = (nc_norms){0};
        for (int32_t t = 0; t < self->data->tree.count; t++)
            for (int k = 0; k < NC_NORM_COUNT && !nodes->node[t].remote; k++)
                norms[c].all[k] += nodes->result[t].norms[c].all[k];
    }
    return nc_reduce(nc_reducer_of(self->data), NC_SUM, (double *)norms,
                     NC_NORM_COUNT * iterates->count);
}

nestchol_status nc_run_measurement(nc_tree_operator *self, const double *vector,
                                   nc_exponents *exponents)
{
    const nc_nodes *nodes = self->data->nodes;
    self->was_direct = nc_bypass_if_alone(self->executor, self->data->tree.count);
    for (int32_t k = 0; k < self->data->tree.count; k++)
        nc_submit_measure(&self->executor->queue, vector, nodes->order[k],
                          &result_of(self, nodes->order[k])->exponents);
    NC_TRY(end_graph(self));
    *exponents = (nc_exponents){0};
    for (int32_t t = 0; t < self->data->tree.count; t++)
        for (int k = 0; k < NC_EXPONENT_COUNT; k++)
            exponents->biased[k] = fmax(exponents->biased[k], nodes->result[t].exponents.biased[k]);
    return NESTCHOL_OK;
}
