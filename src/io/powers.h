/* Powers of ten to 64 bits, for converting between decimal and binary numbers. */
#ifndef NC_IO_POWERS_H
#define NC_IO_POWERS_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 nc_uint128;

enum { NC_LARGEST_POWER = 345 };

/* mantissa * 2^exponent, with the top bit set. It falls short of the true power by less than 1.01
 * units of the last place, and never exceeds it. */
typedef struct nc_power {
    uint64_t mantissa;
    int exponent;
} nc_power;

extern nc_power nc_powers[2 * NC_LARGEST_POWER + 1];

static inline nc_power nc_power_of_ten(int64_t q)
{
    return nc_powers[q + NC_LARGEST_POWER];
}

/* The double nearest to digits * 10^q, for digits > 0. `cut` says that 19 digits were kept of more.
 *
 * The top 64 bits of the product with the table's power hold 53 bits of the result and 10 or 11
 * more, and fall short by a few units at most. They settle the rounding unless they lie just under
 * a tie. Then, and near the ends of the range of doubles, the result is false. */
static inline bool nc_scale_decimal(uint64_t digits, int64_t q, bool cut, double *value)
{
    if (q < -NC_LARGEST_POWER || q > NC_LARGEST_POWER)
        return false;
    const nc_power power = nc_power_of_ten(q);
    const int zeros = __builtin_clzll(digits);
    const uint64_t top = (uint64_t)((nc_uint128)(digits << zeros) * power.mantissa >> 64);
    const int spare = 10 + (int)(top >> 63);
    const uint64_t half = UINT64_C(1) << (spare - 1), rest = top & (2 * half - 1);
    const uint64_t shortfall = cut ? 3 + 16 : 3; /* the lost digits are worth under 2^zeros <= 16 */
    const int biased = power.exponent + 64 - zeros + spare + 52 + 1023;
    if (half - rest <= shortfall || biased < 1 || biased > 2045)
        return false;
    /* The mantissa's leading bit, and any carry from rounding, add to the exponent. */
    const union {
        uint64_t bits;
        double value;
    } result = {((uint64_t)(biased - 1) << 52) + (top >> spare) + (rest > half)};
    *value = result.value;
    return true;
}

#endif
