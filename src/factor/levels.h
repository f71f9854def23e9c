/* The multilevel factorization of one node, under the rules `drop` and `sample`.
 *
 * A level offers each candidate as a pivot. The rule rejects those that would let its estimate of
 * |L^-1| pass kappa, and they are the next level's candidates. The last few go to the parent. */
#ifndef NC_FACTOR_LEVELS_H
#define NC_FACTOR_LEVELS_H

#include "factor/front.h"

enum { NC_PIVOTS_UNCHECKED = 64 }; /* between two looks for a cancellation */

/* What the loop over levels and a rule share. */
typedef struct nc_elimination {
    const nc_recipe *recipe;
    nc_arena *scratch;
    nc_rows front; /* with both triangles */
    int32_t own, halo;
    bool ordered; /* the first level's candidates come in the recipe's order already */
    uint64_t seed;
    int32_t *candidate; /* a level leaves those that it rejected */
    int32_t candidates;
    nc_rows columns;        /* so far, as in nc_factor; `n` counts them */
    int32_t *pivot;         /* of each column */
    nc_precision precision; /* in which they will be stored; the rule sets it */
    float *gain;            /* of each column, for bytes */
    int64_t capacity;
    int64_t null_pivots;
    bool crowded; /* the rule finds that what is left had better be dense */
    void *state;  /* the rule's own */
} nc_elimination;

/* A rule's way through a level. */
typedef struct nc_eliminator {
    nestchol_status (*start)(nc_elimination *e);
    nestchol_status (*level)(nc_elimination *e, double kappa);
    /* The Schur complement over `rest`, the halo and then the candidates, with each pair once.
     * place[i] is where unknown i stands in `rest`. */
    nestchol_status (*schur)(nc_elimination *e, const int32_t *rest, const int32_t *place,
                             nc_block *schur);
} nc_eliminator;

static inline bool nc_in_halo(const nc_elimination *e, int32_t i)
{
    return i >= e->own && i < e->own + e->halo;
}

nestchol_status nc_factor_levels(const nc_node_job *job, const nc_eliminator *eliminator);

#endif
