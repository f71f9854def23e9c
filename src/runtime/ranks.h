/* The edges of the task graphs that reach other ranks. For one process these calls do nothing. */
#ifndef NC_RUNTIME_RANKS_H
#define NC_RUNTIME_RANKS_H

#include "runtime/tree_data_private.h"

/* Whether the edge above this node leads to another rank. */
static inline bool nc_crosses_ranks(const nc_node_data *node)
{
    return node->remote || (node->has_parent && !node->parent);
}

/* Send blocks over such an edge, or receive them. A receive waits for `after`, unless it is NULL.
 */
void nc_send_over(nc_queue *queue, const nc_tree_data *data, const nc_node_data *node,
                  nc_data_list blocks);
void nc_receive_over(nc_queue *queue, const nc_tree_data *data, const nc_node_data *node,
                     nc_data_list blocks, nc_data *after);

/* Collective. Learn in how many blocks each remote node's Schur complement will come. */
nestchol_status nc_count_remote_blocks(nc_tree_data *data);

#endif
