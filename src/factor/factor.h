/* A node's part of the factor of S A S.
 *
 * A node numbers its own unknowns, then its halo, then the pivots that its children passed up.
 * Its Schur complement is over its halo, and then the pivots that it passes up in turn. */
#ifndef NC_FACTOR_FACTOR_H
#define NC_FACTOR_FACTOR_H

#include "factor/facts.h"
#include "factor/panels.h"
#include "tree/summand.h"

/* First come sparse columns, and then dense ones. Where a front was cut into strips, those are
 * further lists of panels, each in a block of its own. */
typedef struct nc_factor {
    int32_t size;         /* all its unknowns */
    int32_t inherited[2]; /* from each child */
    int32_t passed_count, column_count, scale_count;
    bool diagonal; /* there are no columns, and `scale` is the whole preconditioner */
    int32_t *passed;
    double *scale;   /* S over own and halo unknowns; NULL for the identity */
    nc_sell columns; /* the entries of -L, with D^-1 as the diagonal */
    int32_t *pivots; /* of those columns, level by level */
    nc_panels dense;
} nc_factor;

/* Create a factor whose other sizes are set, and copy its scale from the summand: a factor may
 * outlive the values that it was made from. */
nestchol_status nc_create_factor(const nc_summand *summand, nc_block *block, nc_factor *factor);
nc_factor nc_open_factor(const nc_block *block);

/* The entries under the diagonal of a dense trapezoid. */
static inline int64_t nc_trapezoid_entries(int64_t rows, int64_t columns)
{
    return columns * (2 * rows - columns - 1) / 2;
}

#endif
