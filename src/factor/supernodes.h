/* The symbolic factorization of a leaf, for the rule `exact`. */
#ifndef NC_FACTOR_SUPERNODES_H
#define NC_FACTOR_SUPERNODES_H

#include "tree/summand.h"

/* Consecutive columns that share one pattern, at the price of a few stored zeros. */
typedef struct nc_supernode {
    int32_t rows, columns;
    int32_t *index;         /* rows, rising; the first `columns` are its pivots */
    int32_t child, sibling; /* -1 for none */
    int32_t parent;
} nc_supernode;

typedef struct nc_supernodes {
    int32_t count;
    nc_supernode *node; /* in postorder */
    double entries, flops;
} nc_supernodes;

/* The leaf's own unknowns must be in a postorder of their elimination tree. */
nestchol_status nc_find_supernodes(const nc_summand *summand, nc_arena *arena, nc_arena *scratch,
                                   nc_supernodes *supernodes);

/* The operations that eliminate the first `columns` of a front with `rows` rows. */
static inline double nc_front_flops(double rows, double columns)
{
    const double rest = rows - columns;
    return columns * (columns * columns / 3 + rest * rows);
}

#endif
