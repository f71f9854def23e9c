#include "runtime/ranks.h"

#include "runtime/transport.h"

static int rank_beyond(const nc_tree_data *data, const nc_node_data *node)
{
    const nc_distribution *distribution = data->distribution;
    const nc_link *link = data->tree.node[node->placement.node].link;
    return link ? distribution->link_rank[link - distribution->frame.links]
                : distribution->parent_rank;
}

void nc_send_over(nc_queue *queue, const nc_tree_data *data, const nc_node_data *node,
                  nc_data_list blocks)
{
    for (int k = 0; nc_crosses_ranks(node) && k < blocks.count; k++) {
        nc_transport *transport = data->distribution->transport;
        if (!blocks.data[k].written) /* for want of memory; this task is skipped, and empties it */
            nc_submit_expect(queue, &blocks.data[k], NULL);
        nc_register_data(&blocks.data[k], queue->movable, &queue->swap);
        transport->send(transport, queue, &blocks.data[k], rank_beyond(data, node), k);
    }
}

void nc_receive_over(nc_queue *queue, const nc_tree_data *data, const nc_node_data *node,
                     nc_data_list blocks, nc_data *after)
{
    for (int k = 0; nc_crosses_ranks(node) && k < blocks.count; k++) {
        nc_transport *transport = data->distribution->transport;
        if (after)
            nc_submit_expect(queue, &blocks.data[k], after);
        nc_register_data(&blocks.data[k], queue->movable, &queue->swap);
        blocks.data[k].written = true;
        transport->receive(transport, queue, &blocks.data[k], rank_beyond(data, node), k);
    }
}

nestchol_status nc_count_remote_blocks(nc_tree_data *data)
{
    nc_reducer *reducer = nc_reducer_of(data);
    if (!reducer)
        return NESTCHOL_OK;
    nc_node_data *const nodes = data->nodes->node, *const root = &nodes[data->tree.count - 1];
    nc_arena arena = {0};
    double *count = NC_ZEROS(&arena, double, reducer->parts);
    if (count)
        count[reducer->part] = root->schur.count;
    const nestchol_status status =
        count ? nc_reduce(reducer, NC_SUM, count, reducer->parts) : NESTCHOL_OUT_OF_MEMORY;
    for (nc_node_data *node = nodes; status == NESTCHOL_OK && node < root; node++)
        if (node->remote)
            node->schur.count = (int)count[rank_beyond(data, node)];
    nc_arena_free(&arena);
    return status;
}
