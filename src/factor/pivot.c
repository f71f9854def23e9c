#include "factor/pivot.h"

#include <float.h>

static const double LEAST_PIVOT = 4 * DBL_EPSILON, MOST_NOISE = 1e-8;

nestchol_status nc_vet_pivot(double *pivot, int64_t *null_pivots)
{
    if (*pivot > NC_NULL_PIVOT)
        return NESTCHOL_OK;
    if (!(*pivot >= -MOST_NOISE))
        return NC_FAIL(NESTCHOL_NOT_POSITIVE_DEFINITE,
                       "the matrix is not positive definite: elimination leaves a pivot of %.3g "
                       "times its diagonal entry",
                       *pivot);
    ++*null_pivots;
    if (*pivot < LEAST_PIVOT)
        *pivot = 1;
    return NESTCHOL_OK;
}
