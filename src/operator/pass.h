/* One pass over the tree, as each node's task sees it.
 *
 * A vector holds `width` right-hand sides interleaved, where `width` is 1 or NC_BATCH. Each node
 * has a piece of it, over its own unknowns and its halo. The owner's value is the true one.
 *
 * A pass up completes a product, by adding what the children hold at their halos; then it updates
 * vectors, and then it sweeps forward. A pass down sweeps backward, updates, and multiplies. Any of
 * those parts may be missing, and a pass with neither a sum nor a sweep is local. */
#ifndef NC_OPERATOR_PASS_H
#define NC_OPERATOR_PASS_H

#include "base/isa.h"
#include "base/numbers.h"
#include "sparse/sell.h"

/* Several right-hand sides take one SIMD lane each. */
enum { NC_BATCH = NC_LANES };

/* A number for each right-hand side. */
typedef double nc_scalars[NC_BATCH];

/* An array of the caller's for each right-hand side, in A's numbering, and the factor on its way in
 * or out. A NULL array is read as zeros, and is not written. */
typedef struct nc_arrays {
    double *at[NC_BATCH];
    nc_power scale[NC_BATCH];
} nc_arrays;

typedef enum nc_update_kind {
    NC_ZERO,   /* y = 0 */
    NC_LOAD,   /* y = arrays */
    NC_UNLOAD, /* arrays = y */
    NC_AXPY,   /* y = y + a x */
    NC_XPAY    /* y = x + a y */
} nc_update_kind;

/* Vectors go by their numbers. */
typedef struct nc_update {
    nc_update_kind kind;
    int x, y;
    bool with_halo;
    nc_scalars a;
    const nc_arrays *arrays;
} nc_update;

enum { NC_NO_VECTOR = -1, NC_MOST_UPDATES = 4 };

typedef enum nc_direction { NC_LOCAL, NC_UP, NC_DOWN } nc_direction;

typedef struct nc_pass {
    nc_direction direction;
    nc_isa isa;
    int width;
    int summed; /* the product that a pass up completes */
    int r, z;   /* of the sweep: z = M^-1 r, once both halves are done */
    int p, q;   /* of the product: q = A p, once it is summed */
    int update_count;
    nc_update update[NC_MOST_UPDATES];
    const uint8_t *pinned[NC_BATCH]; /* rows of A whose diagonal entry counts twice; or NULL */
} nc_pass;

/* Quadratic forms that a product gives on the side. */
typedef struct nc_forms {
    nc_scalars pap; /* p^T A p */
    nc_scalars pdp; /* p^T diag(A) p */
    nc_scalars pp;  /* |p|^2, with the halos counted again */
} nc_forms;

enum { NC_SUM_COUNT = (NC_MOST_UPDATES + 4) * NC_BATCH };

/* What a pass sums over the unknowns. */
typedef union nc_sums {
    struct {
        nc_scalars yy[NC_MOST_UPDATES]; /* |y|^2 after a load or an axpy */
        nc_scalars rz;                  /* r^T M^-1 r, which the forward sweep knows already */
        nc_forms forms;
    };
    double all[NC_SUM_COUNT];
} nc_sums;

#endif
