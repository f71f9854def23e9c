/* r = b - A x in twice the working precision, and the norms that a verdict rests on.
 *
 * Each node reads x from the caller's array, at its halo too, so r is the residual of that very x.
 * It multiplies by its summand, and the sums at the halo then go up the tree in its border. */
#ifndef NC_OPERATOR_RESIDUAL_H
#define NC_OPERATOR_RESIDUAL_H

#include "operator/vectors.h"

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
    nc_iterate at[NC_BATCH];
} nc_iterates;

enum { NC_NORM_COUNT = 12 };

/* Squared norms of an x, of its last change d, of r = b - A x and of s = |A| |x| + |b|. */
typedef union nc_norms {
    struct {
        double r, b, s, x, d;
        double row_r, row_s;       /* of D^-1 r and D^-1 s, with D the diagonal */
        double scaled_r, scaled_s; /* of D^-1/2 r and D^-1/2 s */
        double scaled_x, scaled_d; /* of D^1/2 x and D^1/2 d */
        double energy;             /* x^T A x */
    };
    double all[NC_NORM_COUNT];
} nc_norms;

enum { NC_RESIDUAL_VECTORS = 4 }; /* that it works in */

/* One node's share, with each iterate's norms over the node's own unknowns. */
nestchol_status nc_find_node_residual(const nc_iterates *iterates, const nc_node_blocks *blocks,
                                      nc_norms *norms);

#endif
