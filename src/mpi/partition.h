/* The top of the tree, with a leaf for each rank. */
#ifndef NC_MPI_PARTITION_H
#define NC_MPI_PARTITION_H

#include "mpi/slab.h"
#include "tree/tree.h"

typedef struct nc_partition {
    nc_tree top;    /* its shape alone; a small graph may have fewer leaves than there are ranks */
    int *rank;      /* of each node: the leaves' in order, and a separator's is its left child's */
    int32_t *owner; /* the node of each of the slab's rows and ghosts */
} nc_partition;

/* Collective. Cut a graph of clusters that every rank gathers or, if it is not `clustered`, A's
 * own graph with PT-SCOTCH. */
nestchol_status nc_partition_ranks(nc_comm *comm, const nc_parallel *parallel, const nc_slab *slab,
                                   bool clustered, uint64_t seed, nc_arena *arena,
                                   nc_partition *partition);

#endif
