/* r = b - A x in twice the working precision, and the norms that a verdict rests on.
 *
 * Each node reads x from the caller's array, at its halo too, so r is the residual of that very x.
 * It multiplies by its summand, and the sums at the halo then go up the tree. A number is held as
 * an unevaluated sum of two doubles. */
#ifndef NC_SOLVE_RESIDUAL_H
#define NC_SOLVE_RESIDUAL_H

#include "solve/steps.h"

/* One x. The arrays are in A's numbering, and the scales bring them to the summands' units. */
typedef struct nc_iterate {
    const double *b; /* NULL for zeros */
    double *x;
    const double *previous; /* the x before it; NULL for zeros */
    double *r;              /* takes the scaled residual; or NULL */
    nc_power b_scale, x_scale;
    double unit; /* of the plain norms of r, b and s, which keeps their squares in range */
} nc_iterate;

typedef struct nc_iterates {
    nc_isa isa;
    int count;
    nc_iterate at[NC_LANES];
} nc_iterates;

/* q + y = A x and p = |A| |x|, over a summand. x is interleaved as in kernels.h. */
typedef void nc_precise_product(const nc_slices *a, int width, int count, const double *x,
                                double *q, double *y, double *p);
extern nc_precise_product NC_BUILDS_OF(nc_multiply_precisely);

/* Fetch x, and multiply it by the node's summand. */
void nc_product_step(const nc_iterates *iterates, nc_vectors *v);

/* Add the children's products and norms to the node's own. `children` is NULL for a leaf. */
void nc_residual_step(const nc_iterates *iterates, const nc_vectors *const children[2],
                      nc_vectors *v);

/* high + low += term, where `low` collects what rounding takes from `high` (Knuth's two-sum). It
 * serves doubles and vectors of them, and must not be compiled with reassociation. */
#define NC_ADD_EXACTLY(high, low, term)                                                            \
    do {                                                                                           \
        const __typeof__(high) sum = (high) + (term), share = sum - (high);                        \
        (low) += ((high) - (sum - share)) + ((term)-share);                                        \
        (high) = sum;                                                                              \
    } while (0)

#endif
