/* The known null vectors of a matrix, and the projections that take them out of a vector.
 *
 * The null space is the sum of those of the components. So one array holds a null vector of every
 * component at once, and the arrays are orthonormal on each component on which they are not zero.
 */
#ifndef NC_SPARSE_NULL_SPACE_H
#define NC_SPARSE_NULL_SPACE_H

#include "base/numbers.h"
#include "base/reduction.h"
#include "sparse/components.h"

enum { NC_MOST_NULL_VECTORS = 64 }; /* in one component */

/* All zeros but the arena's ledger is a null space of which nothing is known. */
typedef struct nc_null_space {
    nc_arena arena;
    nc_reducer *reducer;
    int32_t n;                /* the unknowns that this part owns, which come first in a vector */
    nc_components components; /* its `of` is NULL until they are known */
    const double *diagonal;   /* D, of A */
    double *sums;             /* room for one a component */
    int count;
    double *plain[NC_MOST_NULL_VECTORS];    /* V, with V^T V = I */
    double *weighted[NC_MOST_NULL_VECTORS]; /* W, with W^T D W = I */
    uint8_t *pinned;                        /* from nc_choose_pins, or NULL */
    int pinned_count;                       /* of the vectors that it was for */
    bool singular;   /* a null vector has been seen, whether or not it was kept */
    bool vast;       /* there are too many to keep, and so none but the constant ones is */
    bool regular;    /* A, as it was rounded, has been inverted along them */
    double searched; /* vectors with |v^T A v| up to this much of v^T D v were looked for */
    double rounding; /* of A's entries, as far as the null vectors show it */
} nc_null_space;

/* Find the components, and the null vectors of those that float. The space must have its n and its
 * diagonal. For a matrix in parts `a` is NULL: components are not traced, and all unknowns count as
 * one. */
nestchol_status nc_open_null_space(const nc_csr *a, nc_arena *scratch, nc_null_space *space);

void nc_forget_null_space(nc_null_space *space);

/* sums[c] = the sum of u_i weight_i v_i over component c; a NULL weight is 1. This and the calls
 * below are collective. */
nestchol_status nc_dot_by_component(const nc_null_space *space, const double *u,
                                    const double *weight, const double *v, double *sums);

/* Add a null vector v, which has W^T D v = 0. */
nestchol_status nc_add_null_vector(nc_null_space *space, const double *v);

/* Mark unknowns that hold the null vectors still, one for each: with those tied to ground, A is
 * definite. For a single process. */
nestchol_status nc_choose_pins(const nc_null_space *space, nc_arena *scratch, uint8_t *pinned);

/* The first gives least squares, but may move small rows by as much as large ones. The others
 * change each row in proportion to its size, and so disturb no more than rounding does. */
typedef enum nc_projection {
    NC_ORTHOGONALLY, /* v -= V V^T v */
    NC_AS_SOLUTION,  /* v -= W W^T D v */
    NC_AS_RESIDUAL   /* v -= D W W^T v */
} nc_projection;

nestchol_status nc_remove_null_part(const nc_null_space *space, nc_projection how, double *v);

/* The norm of V^T v, W^T D v or W^T v, and that of v itself, each times `unit`. */
nestchol_status nc_null_norm(const nc_null_space *space, nc_projection how, const double *v,
                             double unit, double *norm);
nestchol_status nc_whole_norm(const nc_null_space *space, const double *v, double unit,
                              double *norm);

/* A system in the units of D, and the bounds on what counts. */
typedef struct nc_balance {
    const double *b, *x, *r;
    nc_power b_scale, x_scale;
    double rounding; /* the backward error that is to be expected */
    double share;    /* of a component's b, that its null part may have */
    double motion;   /* of x, that is too small to matter */
} nc_balance;

/* Whether on some component r's null part is past all of those bounds. For a single process. */
nestchol_status nc_find_unbalanced(const nc_null_space *space, const nc_balance *balance,
                                   nc_arena *scratch, bool *found);

#endif
