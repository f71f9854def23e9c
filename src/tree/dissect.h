/* Recursive bisection of a graph into the shape of a tree. */
#ifndef NC_TREE_DISSECT_H
#define NC_TREE_DISSECT_H

#include "tree/tree.h"

typedef enum nc_cutter {
    NC_THROUGH_EDGES, /* by SCOTCH, with the graph's values as their weights */
    NC_BY_SCOTCH,     /* at vertex separators */
    NC_BY_THINNING    /* likewise, by separator.h */
} nc_cutter;

/* The first n vertices of a graph, whose diagonal is ignored. */
typedef struct nc_cutting {
    const nc_csr *graph;
    int32_t n;
    nc_cutter cutter;
    const int64_t *weight; /* through edges, each vertex's work; otherwise that is its degree */
    const int32_t *size;   /* by thinning, each vertex's unknowns; NULL for ones */
} nc_cutting;

/* Set tree->count and the nodes' links. owner[v] is a leaf if the cuts go through edges, and
 * otherwise any node. */
nestchol_status nc_dissect(const nc_parallel *parallel, const nc_cutting *cutting,
                           const nc_splitting *splitting, nc_arena *arena, nc_arena *scratch,
                           nc_tree *tree, int32_t *owner);

#endif
