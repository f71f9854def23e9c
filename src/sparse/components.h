/* The connected components of a matrix's graph, and what their row sums say about null vectors. */
#ifndef NC_SPARSE_COMPONENTS_H
#define NC_SPARSE_COMPONENTS_H

#include "base/arena.h"
#include "sparse/csr.h"

typedef struct nc_support {
    bool floating; /* its rows sum to zero, so that its constant vector is a null vector */
    bool settled; /* it has no other: it is a graph Laplacian, or irreducibly diagonally dominant */
} nc_support;

typedef struct nc_components {
    int32_t count;
    int32_t *of;         /* the component of each unknown */
    nc_support *support; /* of each component */
    double rounding; /* of the entries, if it kept the rows of a floating one from summing to 0 */
} nc_components;

/* Stored zeros join nothing. The pattern need not be symmetric. */
nestchol_status nc_find_components(const nc_csr *a, nc_arena *arena, nc_components *components);

/* Fill in `support` and `rounding`. */
nestchol_status nc_classify_components(const nc_csr *a, nc_arena *arena, nc_arena *scratch,
                                       nc_components *components);

#endif
