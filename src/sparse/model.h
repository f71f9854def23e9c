/* How a matrix reads as a weighted graph, for the rule `sample`.
 *
 * With S = diag(s), the edge (i, j) has the weight -s_i a_ij s_j, and each row's sum is an edge to
 * ground. Couplings between different components of a vector problem are left out. The reading is
 * a good one if the weights and the row sums are mostly positive or zero. */
#ifndef NC_SPARSE_MODEL_H
#define NC_SPARSE_MODEL_H

#include <math.h>

#include "base/arena.h"
#include "base/numbers.h"
#include "base/peers.h"
#include "sparse/csr.h"

typedef struct nc_model {
    int block_size;     /* unknowns a vertex */
    uint8_t *component; /* of each unknown; NULL if the block size is 1 */
    bool unit_diagonal; /* s_i = a_ii^-1/2, or else 1 */
    /* Means over a sample of the rows, relative to the diagonal: */
    double repulsion; /* positive couplings */
    double deficit;   /* negative row sums */
    double balanced;  /* and the share of those rows that sum to nearly zero */
    double bound;     /* and of those with a coupling over 0.8 sqrt(a_ii a_jj) */
    bool tangled;     /* neighbourhoods grow so fast that there can be no small separators */
} nc_model;

/* Find the best reading. A `block_size` of 0 is detected from the pattern. */
nestchol_status nc_fit_model(const nc_csr *a, int block_size, nc_arena *arena, nc_model *model);

/* The same for one rank's part of a matrix whose components are interleaved. Collective. */
nestchol_status nc_fit_shared_model(const nc_csr *a, nc_peers *peers, int block_size,
                                    nc_arena *arena, nc_model *model);

/* The length of most runs of rows with equal patterns, or 1 if there is no clear winner. */
int nc_usual_run(const nc_csr *a);

/* The s_i that gives A times `multiplier` a unit diagonal. */
static inline double nc_unit_scale(const nc_csr *a, double multiplier, int32_t i)
{
    const double diagonal = multiplier * nc_csr_at(a, i, i);
    return diagonal > 0 ? 1 / sqrt(diagonal) : 1;
}

typedef struct nc_row_sum {
    double sum;   /* of a row's entries in the model */
    double noise; /* that rounding may have left in it */
} nc_row_sum;

nc_row_sum nc_model_row_sum(const nc_csr *a, const nc_model *model, double multiplier, int32_t i);

/* A row's edge to ground. Rounding noise counts as zero. A negative sum counts by its modulus, so
 * that the graph is singular only where A is. */
static inline double nc_ground(nc_row_sum row)
{
    return fabs(row.sum) <= row.noise ? 0 : fabs(row.sum);
}

#endif
