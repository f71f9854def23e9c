/* Products with one slice: the part of the kernels that is written in vector types. */
#ifndef NC_OPERATOR_SLICE_KERNELS_H
#define NC_OPERATOR_SLICE_KERNELS_H

#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "sparse/sell.h"

/* NC_LANES doubles fill PARTS registers. */
enum { SPAN = NC_VECTOR_BYTES / sizeof(double), PARTS = NC_LANES / SPAN };
typedef double doubles __attribute__((vector_size(NC_VECTOR_BYTES), may_alias));
typedef uint64_t words __attribute__((vector_size(NC_VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(NC_VECTOR_BYTES / 2), may_alias));

enum { AHEAD = 64 }; /* steps or slices, for prefetching */

/* A place in the slices: a step's NC_LANES indices and values, and its slice's lines. The first two
 * members are constants wherever it is used. */
typedef struct cursor {
    bool wide_index;
    nc_precision precision;
    const char *index, *value;
    const double *diagonal;
    const float *gain;
} cursor;

NC_INLINE int64_t index_bytes(cursor c)
{
    return NC_LANES * (int64_t)(c.wide_index ? sizeof(int32_t) : sizeof(uint16_t));
}

NC_INLINE int64_t value_bytes(cursor c)
{
    return NC_LANES * (int64_t)c.precision;
}

/* The address is formed as an integer, since it may lie outside the array. */
NC_INLINE void prefetch(const void *array, int64_t bytes)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((void *)((uintptr_t)array + (uintptr_t)bytes));
}

/* Move one step forwards (1) or backwards (-1). */
NC_INLINE void step(cursor *c, int64_t way)
{
    c->index += way * index_bytes(*c);
    c->value += way * value_bytes(*c);
    prefetch(c->index, way * AHEAD * index_bytes(*c));
    prefetch(c->value, way * AHEAD * value_bytes(*c));
}

/* Short indices are loaded in pairs, which halves the loads and the registers that a step needs. */
NC_INLINE int64_t index_at(cursor c, int lane)
{
    if (c.wide_index)
        return ((const int32_t *)c.index)[lane];
    uint32_t pair;
    memcpy(&pair, (const uint16_t *)c.index + (lane & ~1), sizeof pair);
    return lane & 1 ? pair >> 16 : pair & UINT16_MAX;
}

NC_INLINE double value_at(cursor c, int lane)
{
    if (c.precision == NC_BYTE)
        return ((const uint8_t *)c.value)[lane];
    return c.precision == NC_DOUBLE ? ((const double *)c.value)[lane]
                                    : ((const float *)c.value)[lane];
}

NC_INLINE doubles widen(const float *narrow, int h)
{
    const floats loaded = ((const floats *)narrow)[h];
    doubles wide = {0};
    for (int lane = 0; lane < SPAN; lane++)
        wide[lane] = loaded[lane];
    return wide;
}

/* The step's values in register h. */
NC_INLINE doubles values_at(cursor c, int h)
{
    if (c.precision == NC_DOUBLE)
        return ((const doubles *)c.value)[h];
    if (c.precision == NC_FLOAT)
        return widen((const float *)c.value, h);
    uint64_t word;
    memcpy(&word, c.value, sizeof word);
    words shift = {0};
    for (int lane = 0; lane < SPAN; lane++)
        shift[lane] = 8 * (uint64_t)(h * SPAN + lane);
    /* Each lane shifts its byte down from the word, into the last place of the double 2^52. */
    return (doubles)((((word + (words){0}) >> shift) & UINT8_MAX) | 0x4330000000000000U) - 0x1p52;
}

/* x at the step's indices in register h, where its entries lie `stride` apart. Scalar loads beat
 * the processors' own gathers. */
NC_INLINE doubles gather(cursor c, int h, const double *x, int64_t stride)
{
#define AT(lane) x[index_at(c, h * SPAN + (lane)) * stride]
#if NC_VECTOR_BYTES == 64
    return (doubles){AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), AT(6), AT(7)};
#elif NC_VECTOR_BYTES == 32
    return (doubles){AT(0), AT(1), AT(2), AT(3)};
#else
    return (doubles){AT(0), AT(1)};
#endif
#undef AT
}

NC_INLINE double total(const doubles part[PARTS])
{
    double sum = 0;
    for (int k = 0; k < NC_LANES; k++)
        sum += part[k / SPAN][k % SPAN];
    return sum;
}

/* What a pass sums up, lane by lane. */
typedef struct partial_sums {
    doubles energy[PARTS]; /* r^T M^-1 r in a forward sweep, and p^T A p in a product */
    doubles pdp[PARTS], pp[PARTS];
} partial_sums;

NC_INLINE void add_forms(partial_sums *sums, int h, doubles p, doubles dp, doubles ap)
{
    sums->energy[h] += p * ap;
    sums->pdp[h] += p * dp;
    sums->pp[h] += p * p;
}

/* ---- One right-hand side. Each function moves the cursor across the slice. ---- */

/* y += column * y[pivot], and y[pivot] *= diagonal. */
NC_INLINE void scatter_slice(cursor *c, int32_t steps, double *y, doubles energy[PARTS])
{
    doubles source[PARTS];
    for (int h = 0; h < PARTS; h++) {
        source[h] = gather(*c, h, y, 1);
        const doubles scaled = source[h] * ((const doubles *)c->diagonal)[h];
        energy[h] += scaled * source[h];
        for (int lane = 0; lane < SPAN; lane++)
            y[index_at(*c, h * SPAN + lane)] = scaled[lane];
        if (c->precision == NC_BYTE)
            source[h] *= widen(c->gain, h);
    }
    c->index += index_bytes(*c);
    if (__builtin_expect(steps < 0, 0)) {
        const double lone = source[0][0];
        for (int h = 0; h < PARTS; h++)
            source[h] = lone + (doubles){0};
    }
    for (int32_t left = abs(steps); left > 0; left--, step(c, 1))
        for (int h = 0; h < PARTS; h++) {
            const doubles update = values_at(*c, h) * source[h];
            for (int lane = 0; lane < SPAN; lane++)
                y[index_at(*c, h * SPAN + lane)] += update[lane];
        }
}

/* sum = line . x for each line. */
NC_INLINE void dot_lines(cursor *c, int32_t steps, int64_t way, const double *x, doubles sum[PARTS])
{
    for (int h = 0; h < PARTS; h++)
        sum[h] = (doubles){0};
    for (int32_t left = abs(steps); left > 0; left--) {
        if (way < 0)
            step(c, way);
        for (int h = 0; h < PARTS; h++)
            sum[h] += values_at(*c, h) * gather(*c, h, x, 1);
        if (way > 0)
            step(c, way);
    }
    if (__builtin_expect(steps < 0, 0)) {
        const double lone = total(sum);
        for (int h = 0; h < PARTS; h++)
            sum[h] = (doubles){h == 0 ? lone : 0};
    }
}

/* y[pivot] += column . y, from the slice's end to its start. */
NC_INLINE void gather_slice(cursor *c, int32_t steps, double *y)
{
    doubles sum[PARTS];
    dot_lines(c, steps, -1, y, sum);
    c->index -= index_bytes(*c);
    for (int h = 0; h < PARTS; h++) {
        if (c->precision == NC_BYTE)
            sum[h] *= widen(c->gain, h);
        for (int lane = 0; lane < SPAN; lane++)
            y[index_at(*c, h * SPAN + lane)] += sum[h][lane];
    }
}

/* q[pivot] = diagonal * p[pivot] + row . p, with the dot products. */
NC_INLINE void multiply_slice(cursor *c, int32_t steps, const double *p, double *q,
                              partial_sums *sums)
{
    const cursor pivots = *c;
    doubles sum[PARTS];
    c->index += index_bytes(*c);
    dot_lines(c, steps, 1, p, sum);
    for (int h = 0; h < PARTS; h++) {
        const doubles own = gather(pivots, h, p, 1),
                      scaled = own * ((const doubles *)c->diagonal)[h];
        sum[h] += scaled;
        add_forms(sums, h, own, scaled, sum[h]);
        for (int lane = 0; lane < SPAN; lane++)
            q[index_at(pivots, h * SPAN + lane)] = sum[h][lane];
    }
}

/* ---- NC_LANES right-hand sides, which take the lanes. The cursor stands at the slice's start.
 * ---- */

NC_INLINE void skip(cursor *c, int32_t steps, int64_t way)
{
    c->index += way * (abs(steps) + 1) * index_bytes(*c);
    c->value += way * abs(steps) * value_bytes(*c);
}

NC_INLINE double gain_of(cursor c, int line)
{
    return c.precision == NC_BYTE ? c.gain[line] : 1;
}

/* The lanes of a lone line all belong to line 0. */
NC_INLINE int line_of(int32_t steps, int lane)
{
    return steps < 0 ? 0 : lane;
}

NC_INLINE void scatter_lines(cursor c, int32_t steps, doubles *y, doubles energy[PARTS])
{
    doubles source[NC_LANES][PARTS];
    for (int line = 0; line < NC_LANES; line++)
        for (int h = 0; h < PARTS; h++) {
            doubles *pivot = &y[index_at(c, line) * PARTS + h];
            const doubles found = *pivot;
            energy[h] += (*pivot = found * c.diagonal[line]) * found;
            source[line][h] = found * gain_of(c, line);
            if (line_of(steps, line) != line)
                source[line][h] = source[0][h];
        }
    c.index += index_bytes(c);
    for (int32_t left = abs(steps); left > 0; left--, step(&c, 1))
        for (int lane = 0; lane < NC_LANES; lane++)
            for (int h = 0; h < PARTS; h++)
                y[index_at(c, lane) * PARTS + h] += value_at(c, lane) * source[lane][h];
}

/* As gather_slice, or with a `product` as multiply_slice. */
NC_INLINE void gather_lines(cursor c, int32_t steps, bool product, const doubles *in, doubles *out,
                            partial_sums *sums)
{
    const cursor pivots = c;
    doubles sum[NC_LANES][PARTS];
    for (int lane = 0; lane < NC_LANES; lane++)
        for (int h = 0; h < PARTS; h++)
            sum[lane][h] = (doubles){0};
    c.index += index_bytes(c);
    if (!product && steps != 0) { /* a sweep reads backwards */
        c.index += (abs(steps) - 1) * index_bytes(c);
        c.value += (abs(steps) - 1) * value_bytes(c);
    }
    for (int32_t left = abs(steps); left > 0; left--, step(&c, product ? 1 : -1))
        for (int lane = 0; lane < NC_LANES; lane++)
            for (int h = 0; h < PARTS; h++)
                sum[lane][h] += value_at(c, lane) * in[index_at(c, lane) * PARTS + h];
    for (int lane = 1; steps < 0 && lane < NC_LANES; lane++)
        for (int h = 0; h < PARTS; h++) {
            sum[0][h] += sum[lane][h];
            sum[lane][h] = (doubles){0};
        }
    for (int line = 0; line < NC_LANES; line++)
        for (int h = 0; h < PARTS; h++) {
            const doubles own = in[index_at(pivots, line) * PARTS + h];
            const doubles scaled = own * (product ? c.diagonal[line] : 1);
            const doubles result = sum[line][h] * gain_of(c, line) + scaled;
            if (product)
                add_forms(sums, h, own, scaled, result);
            out[index_at(pivots, line) * PARTS + h] = result;
        }
}

#endif
