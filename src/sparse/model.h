/* How a matrix reads as a weighted graph, for the rule `sample`.
 *
 * With S = diag(s), the edge (i, j) has the weight -s_i a_ij s_j, and each row's sum is an edge to
 * ground. Couplings between different fields of a vector problem are left out. The reading is a
 * good one if the weights and the row sums are mostly positive or zero. */
#ifndef NC_SPARSE_MODEL_H
#define NC_SPARSE_MODEL_H

#include <math.h>
#include <stdbool.h>

#include "sparse/fields.h"

typedef struct nc_model {
    nc_fields fields;
    bool unit_diagonal; /* s_i = a_ii^-1/2, or else 1 */
} nc_model;

/* The s_i that gives A times `multiplier` a unit diagonal. */
static inline double nc_unit_scale(const nc_csr *a, double multiplier, int32_t i)
{
    const double diagonal = multiplier * nc_csr_at(a, i, i);
    return diagonal > 0 ? 1 / sqrt(diagonal) : 1;
}

static inline double nc_model_scale(const nc_csr *a, const nc_model *model, double multiplier,
                                    int32_t i)
{
    return model->unit_diagonal ? nc_unit_scale(a, multiplier, i) : 1;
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
