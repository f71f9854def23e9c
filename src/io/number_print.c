#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/number.h"
#include "io/powers.h"

enum { SAFE_DIGITS = 17, MOST_LEADING_ZEROS = 4 };

char *nc_print_integer(char *text, uint64_t value)
{
    char digits[NC_NUMBER_BYTES];
    char *const end = digits + sizeof digits, *first = end;
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    return mempcpy(text, first, (size_t)(end - first));
}

/* mantissa * 2^exponent / 10^q, rounded to an integer of 17 or 18 digits. */
static uint64_t divide(uint64_t mantissa, int exponent, int q)
{
    const nc_power power = nc_power_of_ten(-q);
    const nc_uint128 product = (nc_uint128)mantissa * power.mantissa;
    return ((uint64_t)(product >> (-exponent - power.exponent - 1)) + 1) / 2;
}

/* Digits with value = digits * 10^q to the last bit, for value > 0. Rounding to 17 digits errs by
 * at most 5e-17 and the table by 2e-19, which is less than half the gap between doubles. */
static uint64_t to_decimal(double value, int *q)
{
    int exponent = 0;
    const uint64_t mantissa = (uint64_t)(int64_t)(frexp(value, &exponent) * 0x1p53) << 11;
    *q = (int)floor((exponent - 1) * (M_LN2 / M_LN10)) - (SAFE_DIGITS - 1);
    uint64_t digits = divide(mantissa, exponent - 64, *q);
    if (digits >= UINT64_C(100000000000000000))
        digits = divide(mantissa, exponent - 64, ++*q);
    const uint64_t fewer = (digits + 50) / 100 * 100;
    double back = 0;
    if (nc_scale_decimal(fewer, *q, false, &back) && back == value)
        digits = fewer;
    for (; digits % 10 == 0; digits /= 10)
        ++*q;
    return digits;
}

static char *print_zeros(char *text, int count)
{
    return (char *)memset(text, '0', (size_t)count) + count;
}

/* The digits, with a point after the first `whole` of them unless that is all. */
static char *print_with_point(char *text, const char *digits, int count, int whole)
{
    text = mempcpy(text, digits, (size_t)whole);
    if (whole < count)
        *text++ = '.';
    return mempcpy(text, digits + whole, (size_t)(count - whole));
}

char *nc_print_real(char *text, double value)
{
    if (signbit(value))
        *text++ = '-';
    value = fabs(value);
    if (value < 1e15 && value == (double)(int64_t)value)
        return nc_print_integer(text, (uint64_t)value);
    int q = 0;
    char digits[NC_NUMBER_BYTES];
    const int count = (int)(nc_print_integer(digits, to_decimal(value, &q)) - digits);
    const int whole = count + q;
    if (whole > 0 && whole <= count)
        return print_with_point(text, digits, count, whole);
    if (whole <= 0 && -whole < MOST_LEADING_ZEROS)
        return mempcpy(print_zeros(mempcpy(text, "0.", 2), -whole), digits, (size_t)count);
    text = mempcpy(print_with_point(text, digits, count, 1), whole > 0 ? "e+" : "e-", 2);
    return nc_print_integer(text, (uint64_t)abs(whole - 1));
}
