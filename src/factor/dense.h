/* Dense Cholesky steps on the Schur complements of a matrix with a unit diagonal. All matrices are
 * stored by columns, and `lead` is the distance between two columns. */
#ifndef NC_FACTOR_DENSE_H
#define NC_FACTOR_DENSE_H

#include "base/arena.h"

/* Vet a pivot. One at rounding level is counted, and if need be replaced by 1, which ties that
 * unknown to ground: the factor stays definite, and still solves consistent singular systems.
 * A clearly negative pivot is NESTCHOL_NOT_POSITIVE_DEFINITE. */
nestchol_status nc_vet_pivot(double *pivot, int64_t *null_pivots);

/* Factor the top square of the rows x columns matrix a as L L^T, and solve the rest against L^T. */
nestchol_status nc_dense_factor(double *a, int64_t lead, int32_t rows, int32_t columns,
                                nc_arena *scratch, int64_t *null_pivots);

/* c = keep * c - l l1^T in the lower trapezoid of the rows x columns matrix c, where l is
 * rows x depth and l1 is its top `columns` rows. `keep` is 0 or 1. Only a cancellation stops it. */
nestchol_status nc_dense_update(const double *l, int64_t l_lead, int32_t depth, double keep,
                                double *c, int64_t c_lead, int32_t rows, int32_t columns);

#endif
