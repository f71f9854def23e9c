/* Building the coarse space of correction.h, in three steps. */
#ifndef NC_COARSE_SPACE_H
#define NC_COARSE_SPACE_H

#include "tree/cluster.h"
#include "tree/summand.h"

typedef struct nc_coarse_space {
    /* The caller sets these: */
    const nc_csr *a;
    double multiplier;     /* on A, in the summands */
    const double *vectors; /* `modes` of them, one after another */
    int64_t modes;

    nc_clusters aggregates;
    float *basis;      /* Z: `modes` for each unknown */
    nc_csr product;    /* Z^T A Z */
    int32_t *position; /* of each coarse unknown in the factor of that */
    double *scale;     /* and the factor's scale there */
} nc_coarse_space;

/* Find the aggregates, Z and the product. The space lives in `arena`. */
nestchol_status nc_make_coarse_space(const nc_parallel *parallel, nc_arena *arena,
                                     nc_coarse_space *space);

/* Factor the product, which sets the positions and the scales. It calls the BLAS. */
nestchol_status nc_factor_coarse_space(nc_coarse_space *space, nc_arena *scratch, nc_block *factor);

/* Cut a node's rows out of Z. */
nestchol_status nc_cut_coarse_basis(const nc_coarse_space *space, const nc_summand *summand,
                                    nc_arena *scratch, nc_block *basis);

#endif
