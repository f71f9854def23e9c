/* The StarPU data of a tree, as the task graphs see them. */
#ifndef NC_RUNTIME_TREE_DATA_PRIVATE_H
#define NC_RUNTIME_TREE_DATA_PRIVATE_H

#include "codelets/codelets.h"
#include "runtime/tree_data.h"

/* Where one task of a solve leaves its result. */
typedef union nc_result {
    _Alignas(NC_CACHE_LINE) nc_sums sums;
    nc_norms norms[NC_BATCH];
    nc_exponents exponents;
} nc_result;

struct nc_nodes {
    nc_node_data *node;
    /* The leaves, biggest first, and then the inner nodes from the bottom up. Schedulers that
     * ignore priorities still see the tasks in a good order. */
    nc_node_data **order;
    nc_data coarse_factor, coarse_solution;
    nc_data *coarse_terms; /* of each node */
    nc_result *result;     /* of each node, and then of the coarse level */
    bool movable;
    int width, vector_count; /* that the vectors have room for; 0 if there are none */
    bool pages_moved;        /* since the last factorization */
    int64_t passes;
};

/* Set up the nodes of the tree, unless that is done. No later call may use more workers. */
nestchol_status nc_open_nodes(nc_tree_data *data, int workers, bool movable);

/* Give each node its lists of strips and Schur blocks, once the summands' sizes are known. */
nestchol_status nc_open_lists(nc_tree_data *data);

/* Empty the blocks of one lifetime, and keep their pages for the next ones. */
void nc_reuse_blocks(nc_tree_data *data, nc_lifetime lifetime);

/* Empty what a graph that failed has left between the nodes. */
void nc_empty_transient_blocks(nc_tree_data *data);

#endif
