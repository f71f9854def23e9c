/* The graphs that are cut and ordered. */
#ifndef NC_TREE_GRAPH_H
#define NC_TREE_GRAPH_H

#include <stdint.h>

/* Symmetric, and without loops. */
typedef struct nc_graph {
    int32_t n;
    int32_t *start, *index;
    int32_t *vertex_weight, *edge_weight; /* NULL for ones */
} nc_graph;

/* The sides of a cut are 0, 1 and this. */
enum { NC_SEPARATOR = 2 };

#endif
