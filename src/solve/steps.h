/* One node's share of PCG's vector work.
 *
 * x and p are consistent: a node holds the full value of its own and its halo unknowns. r belongs
 * to the owner alone. q and the swept vector y are sums, which the forward step adds up the tree,
 * always in the same order. The backward step copies y down. */
#ifndef NC_SOLVE_STEPS_H
#define NC_SOLVE_STEPS_H

#include "solve/cg.h"

typedef struct nc_vectors {
    const nc_summand *summand;
    const nc_factor *factor;
    const nc_coarse_part *part; /* or NULL */
    int width;                  /* 0 until they are allocated */
    double *x, *p, *q, *r, *y, *work, *moments;
    nc_sums sums, b_sums;   /* over the subtree */
    nc_curvature curvature; /* of this node */
} nc_vectors;

/* Allocate the vectors if they have another width, and set x to the guess and p to zero. */
nestchol_status nc_load_step(const nc_cg *cg, nc_arena *arena, nc_vectors *v);

/* x += alpha p, and q = A x. */
void nc_product_step(const nc_cg *cg, nc_vectors *v);

/* Update r as the round asks, and sweep it forward. `children` is NULL for a leaf. */
void nc_forward_step(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v);

/* Sweep backward, x += alpha p, p = z + beta p, and q = A p. `parent` is NULL for the root, and
 * otherwise this node is its child number `side`. Without a `product`, x = z instead. */
void nc_backward_step(const nc_cg *cg, const nc_vectors *parent, int side, bool product,
                      nc_vectors *v);

/* Copy x out for the lanes that have improved. */
void nc_store_step(const nc_cg *cg, const nc_vectors *v);

#endif
