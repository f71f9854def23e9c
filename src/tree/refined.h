/* The dissection for an exact factor: light separators on the graph of vertices, and below them an
 * order of minimum degree in each leaf. */
#ifndef NC_TREE_REFINED_H
#define NC_TREE_REFINED_H

#include "tree/tree.h"

/* Set the tree's shape and the owner of each interior unknown. `sequence` takes all unknowns, in
 * the order that they are to have within their nodes. */
nestchol_status nc_dissect_vertices(const nc_parallel *parallel, const nc_csr *a,
                                    const nc_splitting *splitting, nc_arena *arena,
                                    nc_arena *scratch, nc_tree *tree, int32_t *owner,
                                    int32_t *sequence);

#endif
