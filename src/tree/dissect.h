/* Recursive bisection of a graph into the shape of a tree. */
#ifndef NC_TREE_DISSECT_H
#define NC_TREE_DISSECT_H

#include "tree/tree.h"

/* Split the first n vertices of `graph`, whose diagonal is ignored, and set tree->count and the
 * nodes' links.
 *
 * Without weights the graph is A's own: it is cut by vertex separators, and owner[v] is any node.
 * With a weight for each vertex it is cut through edges, whose values are their weights, and
 * owner[v] is a leaf. */
nestchol_status nc_dissect(const nc_parallel *parallel, const nc_csr *graph, int32_t n,
                           const int64_t *weight, const nc_splitting *splitting, nc_arena *arena,
                           nc_arena *scratch, nc_tree *tree, int32_t *owner);

#endif
