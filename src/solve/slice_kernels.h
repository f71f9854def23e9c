/* Products with one slice: the part of kernels.c that is written in vector types. */
#ifndef NC_SOLVE_SLICE_KERNELS_H
#define NC_SOLVE_SLICE_KERNELS_H

#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "sparse/slices.h"

/* NC_LANES doubles fill PARTS registers. */
enum { SPAN = NC_VECTOR_BYTES / sizeof(double), PARTS = NC_LANES / SPAN };
typedef double doubles __attribute__((vector_size(NC_VECTOR_BYTES), may_alias));
typedef uint64_t words __attribute__((vector_size(NC_VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(NC_VECTOR_BYTES / 2), may_alias));

/* A place in the slices. The two widths are constants wherever it is used. */
typedef struct slice {
    bool wide_index;
    nc_precision precision;
    const void *index, *value;
    const double *diagonal;
    const float *gain;
    int64_t pivots, entries; /* where its indices and its values begin */
    int32_t steps;
} slice;

NC_INLINE int64_t pivot_at(slice s, int lane)
{
    return s.wide_index ? ((const int32_t *)s.index)[s.pivots + lane]
                        : ((const uint16_t *)s.index)[s.pivots + lane];
}

NC_INLINE int64_t index_at(slice s, int64_t k)
{
    s.pivots += NC_LANES + k;
    return pivot_at(s, 0);
}

NC_INLINE double value_at(slice s, int64_t k)
{
    if (s.precision == NC_BYTE)
        return ((const uint8_t *)s.value)[s.entries + k];
    return s.precision == NC_DOUBLE ? ((const double *)s.value)[s.entries + k]
                                    : ((const float *)s.value)[s.entries + k];
}

NC_INLINE doubles widen(const float *narrow)
{
    const floats loaded = *(const floats *)narrow;
    doubles wide = {0};
    for (int lane = 0; lane < SPAN; lane++)
        wide[lane] = loaded[lane];
    return wide;
}

/* The values of register h in the step that begins at entry k. */
NC_INLINE doubles values_at(slice s, int64_t k, int64_t h)
{
    if (s.precision == NC_DOUBLE)
        return *(const doubles *)((const double *)s.value + s.entries + k + h * SPAN);
    if (s.precision == NC_FLOAT)
        return widen((const float *)s.value + s.entries + k + h * SPAN);
    /* Each lane shifts its byte down from one word, into the last place of the double 2^52. */
    uint64_t word;
    memcpy(&word, (const uint8_t *)s.value + s.entries + k, sizeof word);
    words shift = {0};
    for (int lane = 0; lane < SPAN; lane++)
        shift[lane] = 8 * (uint64_t)(h * SPAN + lane);
    return (doubles)((((word + (words){0}) >> shift) & UINT8_MAX) | 0x4330000000000000U) - 0x1p52;
}

/* x at the indices from k on; the pivots are at k = -NC_LANES. */
NC_INLINE doubles gather(slice s, int64_t k, const double *x)
{
#if NC_VECTOR_BYTES == 64
    return (doubles){x[index_at(s, k)],     x[index_at(s, k + 1)], x[index_at(s, k + 2)],
                     x[index_at(s, k + 3)], x[index_at(s, k + 4)], x[index_at(s, k + 5)],
                     x[index_at(s, k + 6)], x[index_at(s, k + 7)]};
#elif NC_VECTOR_BYTES == 32
    return (doubles){x[index_at(s, k)], x[index_at(s, k + 1)], x[index_at(s, k + 2)],
                     x[index_at(s, k + 3)]};
#else
    return (doubles){x[index_at(s, k)], x[index_at(s, k + 1)]};
#endif
}

NC_INLINE double total(const doubles part[PARTS])
{
    double sum = 0;
    for (int k = 0; k < NC_LANES; k++)
        sum += part[k / SPAN][k % SPAN];
    return sum;
}

NC_INLINE double gain_of(slice s, int line)
{
    return s.precision == NC_BYTE ? s.gain[line] : 1;
}

enum { AHEAD = 512 }; /* entries */

/* The address is formed as an integer, since it may lie past the arrays. */
NC_INLINE void look_ahead(slice s, int64_t k)
{
    const int64_t index_size = s.wide_index ? sizeof(int32_t) : sizeof(uint16_t);
    // NOLINTBEGIN(performance-no-int-to-ptr)
    __builtin_prefetch((void *)((uintptr_t)s.index + (uintptr_t)((s.pivots + k) * index_size)));
    __builtin_prefetch((void *)((uintptr_t)s.value + (uintptr_t)((s.entries + k) * s.precision)));
    // NOLINTEND(performance-no-int-to-ptr)
}

NC_INLINE int64_t room_of(slice s)
{
    return (int64_t)abs(s.steps) * NC_LANES;
}

/* One right-hand side: y += column * y[pivot], and y[pivot] *= diagonal. */
NC_INLINE void scatter_slice(slice s, double *y, doubles energy[PARTS])
{
    doubles source[PARTS];
    for (int h = 0, k = 0; h < PARTS; h++, k += SPAN) {
        source[h] = gather(s, k - NC_LANES, y);
        const doubles scaled = source[h] * *(const doubles *)(s.diagonal + k);
        energy[h] += scaled * source[h];
        for (int lane = 0; lane < SPAN; lane++)
            y[pivot_at(s, k + lane)] = scaled[lane];
        if (s.precision == NC_BYTE)
            source[h] *= widen(s.gain + k);
    }
    if (s.steps < 0) {
        const double lone = source[0][0];
        for (int h = 0; h < PARTS; h++)
            source[h] = lone + (doubles){0};
    }
    for (int64_t k = 0, room = room_of(s); k < room; k += NC_LANES) {
        look_ahead(s, k + AHEAD);
        for (int64_t h = 0; h < PARTS; h++) {
            const doubles update = values_at(s, k, h) * source[h];
            for (int lane = 0; lane < SPAN; lane++)
                y[index_at(s, k + h * SPAN + lane)] += update[lane];
        }
    }
}

/* One right-hand side: out[pivot] = in[pivot] + line . in. For a `product`, in[pivot] is first
 * multiplied by the diagonal, and the two dot products are kept. */
NC_INLINE void gather_slice(slice s, bool product, const double *in, double *out,
                            doubles pap[PARTS], doubles pdp[PARTS])
{
    doubles sum[PARTS] = {{0}};
    for (int64_t done = 0, room = room_of(s); done < room; done += NC_LANES) {
        const int64_t k = product ? done : room - NC_LANES - done; /* a sweep reads backwards */
        look_ahead(s, product ? k + AHEAD : k - AHEAD);
        for (int64_t h = 0; h < PARTS; h++)
            sum[h] += values_at(s, k, h) * gather(s, k + h * SPAN, in);
    }
    if (s.steps < 0) {
        const double lone = total(sum);
        for (int h = 0; h < PARTS; h++)
            sum[h] = (doubles){h == 0 ? lone : 0};
    }
    for (int h = 0, k = 0; h < PARTS; h++, k += SPAN) {
        const doubles own = gather(s, k - NC_LANES, in);
        doubles scaled = own;
        if (product)
            scaled *= *(const doubles *)(s.diagonal + k);
        if (s.precision == NC_BYTE)
            sum[h] *= widen(s.gain + k);
        sum[h] += scaled;
        if (product) {
            pap[h] += own * sum[h];
            pdp[h] += own * scaled;
        }
        for (int lane = 0; lane < SPAN; lane++)
            out[pivot_at(s, k + lane)] = sum[h][lane];
    }
}

/* With NC_LANES right-hand sides the lanes go to those, and a slice's lines run in turn. */
NC_INLINE void scatter_lines(slice s, doubles *y, doubles energy[PARTS])
{
    const int lines = s.steps < 0 ? 1 : NC_LANES;
    for (int line = 0; line < lines; line++) {
        doubles *pivot = y + pivot_at(s, line) * PARTS, source[PARTS];
        for (int h = 0; h < PARTS; h++) {
            source[h] = pivot[h];
            pivot[h] = source[h] * s.diagonal[line];
            energy[h] += pivot[h] * source[h];
            source[h] *= gain_of(s, line);
        }
        for (int64_t k = line, room = room_of(s); k < room; k += lines)
            for (int h = 0; h < PARTS; h++)
                y[index_at(s, k) * PARTS + h] += value_at(s, k) * source[h];
    }
}

NC_INLINE void gather_lines(slice s, bool product, const doubles *in, doubles *out,
                            doubles pap[PARTS], doubles pdp[PARTS])
{
    const int lines = s.steps < 0 ? 1 : NC_LANES;
    for (int line = 0; line < lines; line++) {
        doubles sum[PARTS] = {{0}};
        for (int64_t k = line, room = room_of(s); k < room; k += lines)
            for (int h = 0; h < PARTS; h++)
                sum[h] += value_at(s, k) * in[index_at(s, k) * PARTS + h];
        for (int h = 0; h < PARTS; h++) {
            const doubles own = in[pivot_at(s, line) * PARTS + h];
            const doubles scaled = own * (product ? s.diagonal[line] : 1);
            sum[h] = sum[h] * gain_of(s, line) + scaled;
            if (product) {
                pap[h] += own * sum[h];
                pdp[h] += own * scaled;
            }
            out[pivot_at(s, line) * PARTS + h] = sum[h];
        }
    }
}

#endif
