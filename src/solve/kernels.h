/* The inner loops of PCG, built once for each instruction set.
 *
 * A vector holds `width` right-hand sides interleaved, where `width` is 1 or NC_LANES. Scalars and
 * sums come as one for each of them, and sums are added to. */
#ifndef NC_SOLVE_KERNELS_H
#define NC_SOLVE_KERNELS_H

#include "factor/factor.h"

/* Sums over a subtree's unknowns. */
typedef struct nc_sums {
    double rr[NC_LANES]; /* |r|^2 */
    double rz[NC_LANES]; /* r^T M^-1 r */
} nc_sums;

/* Sums over one summand. */
typedef struct nc_curvature {
    double pap[NC_LANES]; /* p^T A p */
    double pdp[NC_LANES]; /* p^T diag(A) p */
    double pp[NC_LANES];  /* |p|^2, with the halo counted again */
    double xx[NC_LANES];  /* |x|^2, likewise, and before the step */
} nc_curvature;

typedef struct nc_kernels {
    /* y = D^-1 L^-1 y at the pivots, with the updates added to the other unknowns. `work` holds
     * the tallest panel's rows. */
    void (*forward)(const nc_factor *factor, int width, double *y, double *work, double *rz);
    /* y = L^-T y. */
    void (*backward)(const nc_factor *factor, int width, double *y, double *work);
    /* q = A p. */
    void (*multiply)(const nc_slices *a, int width, const double *p, double *q, nc_curvature *sums);
    /* Over n unknowns, r -= alpha q and y = scale r. A `final` scale is the whole preconditioner.
     */
    void (*advance)(int32_t n, int width, const double *alpha, const double *q, const double *scale,
                    bool final, double *r, double *y, nc_sums *sums);
    /* Over n unknowns, x += alpha p and then p = scale y + beta p. */
    void (*redirect)(int32_t n, int width, const double *alpha, const double *beta, const double *y,
                     const double *scale, double *x, double *p, double *xx);
} nc_kernels;

extern const nc_kernels NC_BUILDS_OF(nc_kernels);

static inline const nc_kernels *nc_kernels_for(nc_isa isa)
{
    static const nc_kernels *const builds[] = {NC_ADDRESSES_OF(nc_kernels)};
    return builds[isa];
}

#endif
