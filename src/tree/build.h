/* Building the tree of a matrix. */
#ifndef NC_TREE_BUILD_H
#define NC_TREE_BUILD_H

#include "tree/tree.h"

nestchol_status nc_build_tree(const nc_parallel *parallel, const nc_csr *a,
                              const nc_splitting *splitting, nc_arena *arena, nc_arena *scratch,
                              nc_tree *tree);

/* The shape of a tree from a graph of clusters, and the node that owns each row of `a`. The cut
 * between clusters becomes vertex separators: of each cut edge, the end in the earlier leaf rises
 * to the node where the two leaves meet. */
nestchol_status nc_dissect_clusters(const nc_parallel *parallel, const nc_csr *a, int32_t columns,
                                    const int32_t *cluster, const nc_csr *graph,
                                    const int64_t *weight, const nc_splitting *splitting,
                                    nc_arena *arena, nc_arena *scratch, nc_tree *tree,
                                    int32_t *owner);

#endif
