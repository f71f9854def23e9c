/* The connected components of a matrix's graph, and the null vectors that they show. */
#ifndef NC_SPARSE_COMPONENTS_H
#define NC_SPARSE_COMPONENTS_H

#include "base/arena.h"
#include "sparse/csr.h"

/* A component floats if all its rows sum to zero: then its constant vector is a null vector. */
typedef struct nc_components {
    int32_t n, count, floating;
    int32_t *of;   /* the component of each unknown */
    int32_t *size; /* of each component if it floats, and otherwise 0 */
} nc_components;

/* Stored zeros join nothing. The pattern need not be symmetric. */
nestchol_status nc_find_components(const nc_csr *a, nc_arena *arena, nc_components *components);

/* Take the mean of each floating component out of v. `mean` has room for one a component. Returns
 * the norm of what was taken over the norm that v had. */
double nc_remove_means(const nc_components *components, double *mean, double *v);

#endif
