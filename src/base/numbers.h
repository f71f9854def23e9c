/* Small arithmetic that every layer uses. */
#ifndef NC_BASE_NUMBERS_H
#define NC_BASE_NUMBERS_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define NC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define NC_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Entries that were written with six digits, or computed in single precision, move a row's sum or a
 * quadratic form by up to this share of the diagonal's. */
#define NC_DATA_ROUNDING 2e-5

/* A sum of so many terms counts as zero under this share of the sum of their moduli. A few
 * roundings come from making the terms, and those from adding them up add like a random walk. */
static inline double nc_sum_rounding(int64_t terms)
{
    return DBL_EPSILON * (terms <= 64 ? 8 : sqrt((double)terms));
}

static inline size_t nc_round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static inline double nc_square(double x)
{
    return x * x;
}

/* A power of two as two factors, so that it may lie beyond the range of a double. */
typedef struct nc_power {
    double first, second;
} nc_power;

static inline nc_power nc_power_of_two(int exponent)
{
    exponent = NC_MAX(2 * DBL_MIN_EXP, NC_MIN(exponent, 2 * (DBL_MAX_EXP - 1)));
    return (nc_power){ldexp(1, exponent / 2), ldexp(1, exponent - exponent / 2)};
}

static inline double nc_times(double x, nc_power power)
{
    return x * power.first * power.second;
}

/* A bijection of 64-bit words under which neighbours land far apart. */
static inline uint64_t nc_mix(uint64_t x)
{
    x = (x ^ (x >> 32)) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9U;
    return x ^ (x >> 32);
}

/* The two halves of a product, folded together. */
static inline uint64_t nc_fold(uint64_t x, uint64_t y)
{
    const __uint128_t product = (__uint128_t)x * y;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A hash of the unordered pair, from its sum and its product, which determine it. */
static inline uint64_t nc_pair_hash(int32_t i, int32_t j)
{
    const uint64_t sum = (uint64_t)i + (uint64_t)j, product = (uint64_t)i * (uint64_t)j;
    return nc_fold(sum ^ 0x9e3779b97f4a7c15U, product ^ 0xbf58476d1ce4e5b9U);
}

/* The k-th number of the stream `seed`, uniform in [0, 1). */
static inline double nc_uniform(uint64_t seed, uint64_t k)
{
    return (double)(nc_mix(nc_mix(seed + 1) + k) >> 11) * 0x1p-53;
}

/* Turn counts in start[1..n] into offsets, with start[0] = 0, and return the total. */
static inline int64_t nc_accumulate(int64_t *start, int64_t n)
{
    start[0] = 0;
    for (int64_t i = 0; i < n; i++)
        start[i + 1] += start[i];
    return start[n];
}

/* qsort's comparisons for int32_t and uint64_t. */
static inline int nc_compare_int32(const void *a, const void *b)
{
    const int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    return (x > y) - (x < y);
}

static inline int nc_compare_uint64(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

#endif
