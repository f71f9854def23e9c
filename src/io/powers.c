#include "io/powers.h"

/* Powers are carried in [2^123, 2^124): room to multiply by 16, and 60 bits to absorb errors. */
enum { CARRIED_BITS = 124 };

nc_power nc_powers[2 * NC_LARGEST_POWER + 1];

static void tabulate(int direction)
{
    nc_uint128 mantissa = (nc_uint128)1 << (CARRIED_BITS - 1);
    int exponent = 1 - CARRIED_BITS;
    for (int k = 0; k <= NC_LARGEST_POWER; k++) {
        nc_powers[NC_LARGEST_POWER + direction * k] =
            (nc_power){(uint64_t)(mantissa >> (CARRIED_BITS - 64)), exponent + CARRIED_BITS - 64};
        if (direction > 0) {
            mantissa *= 10;
        } else {
            mantissa = (mantissa << 4) / 10;
            exponent -= 4;
        }
        for (; mantissa >> CARRIED_BITS; mantissa >>= 1)
            exponent++;
    }
}

/* The priority puts this before a statically linked host's own constructors. */
__attribute__((constructor(101))) static void tabulate_powers(void)
{
    tabulate(1);
    tabulate(-1);
}
