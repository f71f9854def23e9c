/* A matrix spread over its tree: the tree, each node's blocks, and what is known of them. */
#ifndef NC_RUNTIME_TREE_DATA_H
#define NC_RUNTIME_TREE_DATA_H

#include "base/block.h"
#include "factor/facts.h"
#include "runtime/distribution.h"
#include "runtime/executor.h"
#include "tree/tree.h"

typedef struct nc_nodes nc_nodes;

/* Blocks that are freed together. */
typedef enum nc_lifetime {
    NC_SUMMANDS,
    NC_SYMBOLIC,
    NC_COARSE,
    NC_FACTORS,
    NC_VECTORS,
    NC_LIFETIMES
} nc_lifetime;

typedef struct nc_tree_data {
    nc_ledger *ledger;
    const nc_distribution *distribution; /* NULL for one process */
    nc_arena arena;                      /* the tree, and all else that lasts as long */
    nc_tree tree;
    nc_node_facts *facts; /* of each node, once there are summands */
    nc_nodes *nodes;      /* likewise */
    bool has_coarse;
    nc_store store[NC_LIFETIMES];
} nc_tree_data;

static inline nc_reducer *nc_reducer_of(const nc_tree_data *data)
{
    return data->distribution ? data->distribution->reducer : NULL;
}

void nc_init_tree_data(nc_tree_data *data, nc_ledger *ledger);

/* Free all of it, or the blocks of one lifetime. It stays usable. */
void nc_clear_tree_data(nc_tree_data *data);
void nc_free_blocks(nc_tree_data *data, nc_lifetime lifetime);

/* In a forked child: drop, and do not free, what a call in that phase may have left half changed. A
 * solve changes only the vectors. */
void nc_abandon_tree_data(nc_tree_data *data, nc_phase phase);

/* Read one of node t's blocks on the calling thread. Its strips come one after another. */
nestchol_status nc_read_summand(nc_tree_data *data, int32_t t, nc_block_reader *read,
                                void *context);
nestchol_status nc_read_factor(nc_tree_data *data, int32_t t, nc_block_reader *read, void *context);
nestchol_status nc_read_strips(nc_tree_data *data, int32_t t, nc_block_reader *read, void *context);

#endif
