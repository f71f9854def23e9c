#include "operator/magnitude.h"

#include <string.h>

#include "base/numbers.h"

/* Exponents are summed with their bias on, so that 0 can stand for none. */
enum { BIAS = DBL_MAX_EXP - 1, NOT_FINITE = 2 * BIAS + 1 };
enum { PLAIN, SCALED, ROW };

static int biased_exponent(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits << 1 >> DBL_MANT_DIG);
}

nc_exponents nc_find_exponents(const nc_summand *summand, const double *vector)
{
    int plain = 0, scaled = 0, row = 0;
    for (int32_t k = 0; k < summand->own; k++) {
        const double value = vector[summand->original[k]];
        const int exponent = biased_exponent(value), nonzero = value != 0;
        const int inverse = biased_exponent(summand->inverse_diagonal[k]);
        plain = NC_MAX(plain, exponent);
        scaled = NC_MAX(scaled, nonzero * (2 * exponent + inverse));
        row = NC_MAX(row, nonzero * (exponent + inverse));
    }
    return (nc_exponents){{[PLAIN] = plain, [SCALED] = scaled, [ROW] = row}};
}

nc_magnitude nc_magnitude_of(nc_exponents exponents)
{
    const double *most = exponents.biased;
    return (nc_magnitude){most[ROW] == 0, most[PLAIN] < NOT_FINITE, (int)most[PLAIN] - BIAS,
                          ((int)most[SCALED] - 3 * BIAS) / 2, (int)most[ROW] - 2 * BIAS};
}
