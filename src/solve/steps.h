/* One node's share of PCG's vector work.
 *
 * x and p are consistent: a node holds the full value of its own and its halo unknowns. r belongs
 * to the owner alone. q and the swept vector y are sums, which the forward step adds up the tree,
 * always in the same order. The backward step copies y down. */
#ifndef NC_SOLVE_STEPS_H
#define NC_SOLVE_STEPS_H

#include "solve/cg.h"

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

typedef struct nc_vectors {
    const nc_summand *summand;
    const nc_factor *factor;
    const nc_coarse_part *part; /* or NULL */
    int width;                  /* 0 until they are allocated */
    double *x, *p, *q, *r, *y, *work, *moments;
    nc_sums sums;             /* over the subtree */
    nc_norms norms[NC_LANES]; /* likewise */
    nc_curvature curvature;   /* of this node */
} nc_vectors;

/* So many rows of interleaved vectors stay in the cache while each lane has its turn. */
enum { NC_CACHED_ROWS = 512 };

/* Interleave the node's first n unknowns of an array for each lane, where NULL stands for zeros. */
void nc_fetch(const nc_vectors *v, const double *const from[NC_LANES],
              const nc_power scale[NC_LANES], int32_t n, double *to);

/* Allocate the vectors if they have another width, and set x and p to zero. */
nestchol_status nc_load_step(const nc_cg *cg, nc_arena *arena, nc_vectors *v);

/* Update r as the stage asks, and sweep it forward. `children` is NULL for a leaf. */
void nc_forward_step(const nc_cg *cg, const nc_vectors *const children[2], nc_vectors *v);

/* Sweep backward, x += alpha p, p = z + beta p, and q = A p. `parent` is NULL for the root, and
 * otherwise this node is its child number `side`. Without a `product`, x = z instead. */
void nc_backward_step(const nc_cg *cg, const nc_vectors *parent, int side, bool product,
                      nc_vectors *v);

/* Copy x + alpha p out, as each lane's d. */
void nc_store_step(const nc_cg *cg, const nc_vectors *v);

#endif
