/* What to make of a small pivot, in a matrix with a unit diagonal. */
#ifndef NC_FACTOR_PIVOT_H
#define NC_FACTOR_PIVOT_H

#include "base/status.h"

/* A pivot above this needs no vetting. */
#define NC_NULL_PIVOT 1e-12

/* One at rounding level is counted, and if need be replaced by 1, which ties that unknown to
 * ground: the factor stays definite, and still solves consistent singular systems. A clearly
 * negative pivot is NESTCHOL_NOT_POSITIVE_DEFINITE. */
nestchol_status nc_vet_pivot(double *pivot, int64_t *null_pivots);

#endif
