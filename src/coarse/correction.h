/* The coarse correction M^-1 + Z (Z^T A Z)^-1 Z^T.
 *
 * Z holds the caller's near-null vectors, cut into pieces over aggregates of neighbouring unknowns
 * and made orthonormal in each. Z^T A Z is small, and is factored exactly. Coarse vectors are in
 * the order and the scale of that factor, and hold `width` right-hand sides interleaved. */
#ifndef NC_COARSE_CORRECTION_H
#define NC_COARSE_CORRECTION_H

#include "base/block.h"

/* Z's rows at one node's own and halo unknowns. */
typedef struct nc_coarse_basis {
    int32_t size, modes;
    int32_t count;     /* of the aggregates that the node meets */
    int32_t *local;    /* for each unknown, its aggregate among those */
    float *value;      /* `modes` for each unknown */
    int32_t *position; /* in a coarse vector, of each mode of those aggregates */
    double *scale;     /* and the factor's scale there */
} nc_coarse_basis;

nestchol_status nc_create_coarse_basis(nc_block *block, nc_coarse_basis *basis);

/* The node's term of Z^T r, over its n own unknowns. */
nestchol_status nc_restrict(const nc_block *basis, int32_t n, int width, const double *r,
                            nc_arena *scratch, nc_block *term);

/* Add such a term to a coarse vector. */
void nc_add_coarse_term(const nc_block *term, int width, double *coarse);

/* z += Z times a coarse vector, over the node's own and halo unknowns. */
nestchol_status nc_prolong(const nc_block *basis, int width, const double *coarse,
                           nc_arena *scratch, double *z);

#endif
