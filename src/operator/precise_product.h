/* A product in twice the working precision, built once for each instruction set. A number is held
 * as an unevaluated sum of two doubles. */
#ifndef NC_OPERATOR_PRECISE_PRODUCT_H
#define NC_OPERATOR_PRECISE_PRODUCT_H

#include "operator/pass.h"

/* q + y = A x and p = |A| |x|, over a summand, for the first `count` right-hand sides. */
typedef void nc_precise_product(const nc_sell *a, int width, int count, const double *x, double *q,
                                double *y, double *p);
extern nc_precise_product NC_BUILDS_OF(nc_multiply_precisely);

/* high + low += term, where `low` collects what rounding takes from `high` (Knuth's two-sum). It
 * serves doubles and vectors of them, and must not be compiled with reassociation. */
#define NC_ADD_EXACTLY(high, low, term)                                                            \
    do {                                                                                           \
        const __typeof__(high) sum = (high) + (term), share = sum - (high);                        \
        (low) += ((high) - (sum - share)) + ((term)-share);                                        \
        (high) = sum;                                                                              \
    } while (0)

#endif
