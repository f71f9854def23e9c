/* The graph of a matrix's vertices. Unknowns whose rows have one pattern, such as the displacements
 * at one point of a solid, are one vertex: an order may as well keep them together. */
#ifndef NC_TREE_VERTICES_H
#define NC_TREE_VERTICES_H

#include "base/parallel.h"
#include "sparse/csr.h"

typedef struct nc_vertices {
    nc_csr graph;     /* without values, and maybe with loops */
    int32_t interior; /* the vertices of the interior unknowns, which come first */
    int32_t *first;   /* the first unknown of each vertex; all three are NULL if each has one */
    int32_t *next;    /* the next unknown of the same vertex, or -1 */
    int32_t *size;
} nc_vertices;

/* Each unknown from `interior` on is a vertex of its own. */
nestchol_status nc_find_vertices(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                                 nc_arena *arena, nc_vertices *vertices);

#endif
