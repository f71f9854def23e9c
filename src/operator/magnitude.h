/* How large a vector is, in powers of two, as given and beside A's diagonal. */
#ifndef NC_OPERATOR_MAGNITUDE_H
#define NC_OPERATOR_MAGNITUDE_H

#include "tree/summand.h"

enum { NC_EXPONENT_COUNT = 3 };

/* A form in which the largest over several nodes is taken entry by entry, starting from zeros. */
typedef struct nc_exponents {
    double biased[NC_EXPONENT_COUNT];
} nc_exponents;

/* Over a node's own unknowns. The vector is in A's numbering. */
nc_exponents nc_find_exponents(const nc_summand *summand, const double *vector);

/* The largest binary exponents of b_i, b_i / sqrt(a_ii) and b_i / a_ii. */
typedef struct nc_magnitude {
    bool zero, finite;
    int plain, scaled, row;
} nc_magnitude;

nc_magnitude nc_magnitude_of(nc_exponents exponents);

#endif
