/* The symbolic factorization of a leaf, for the rule `exact`. */
#ifndef NC_FACTOR_EXACT_SUPERNODES_H
#define NC_FACTOR_EXACT_SUPERNODES_H

#include "factor/rule.h"

/* Consecutive columns that share one pattern, at the price of a few stored zeros. */
typedef struct nc_supernode {
    int32_t rows, columns;
    int64_t index; /* where its rows start; they rise, and the first `columns` are its pivots */
    int32_t child, sibling; /* -1 for none */
    int32_t parent;
} nc_supernode;

typedef struct nc_supernodes {
    int32_t count;
    int64_t index_count;
    nc_supernode *node; /* in postorder */
    int32_t *index;     /* the rows of all, one after another */
} nc_supernodes;

/* The leaf's own unknowns must be in a postorder of their elimination tree. */
nestchol_status nc_find_supernodes(const nc_summand *summand, nc_arena *scratch, nc_block *symbolic,
                                   nc_forecast *forecast);

nc_supernodes nc_open_supernodes(const nc_block *symbolic);

/* The operations that eliminate the first `columns` of a front with `rows` rows. */
static inline double nc_front_flops(double rows, double columns)
{
    const double rest = rows - columns;
    return columns * (columns * columns / 3 + rest * rows);
}

#endif
