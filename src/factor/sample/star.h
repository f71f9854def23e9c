/* The elimination of one star: the part of sample.c that is written in vector types.
 *
 * A pivot with weights w_1 <= ... <= w_m and ground g has d = g + sum w and l_j = w_j / d. Exact
 * elimination would join each pair i < j by w_i l_j. Pairs with l_i l_j > tau are kept. The other
 * pairs of each i become one edge of their total weight, to a j drawn in proportion to l_j. So the
 * expectation is exact, and row sums and connectivity survive. */
#ifndef NC_FACTOR_SAMPLE_STAR_H
#define NC_FACTOR_SAMPLE_STAR_H

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "factor/sample/graph.h"

enum { WIDTH = NC_VECTOR_BYTES / 4, SMALL_STAR = 512 };
typedef int32_t ints __attribute__((vector_size(NC_VECTOR_BYTES), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(NC_VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(NC_VECTOR_BYTES), aligned(4), may_alias));

/* An edge that carries this much of its end's degree is drawn twice, at half the weight. Such ends
 * are mostly on separators, which must wait for heavier neighbours, and one draw would cost
 * contrast-rich problems half as many iterations again. */
static const float MOST_LEVERAGE = 1.0F / 14;

/* A star's draws are one random number plus multiples of the golden ratio. Each is uniform, and
 * together they spread evenly, which saves a fifth of the iterations. */
static const uint32_t GOLDEN_STEP = 0x9e3779b9U;

/* The arrays run in order of weight, and have room for a vector past the end. */
typedef struct star {
    end *ends;
    int32_t *to;
    float *weight;
    float *degree;    /* of the neighbour, before this pivot */
    float *below;     /* the sum of the weights before each; one more for the total */
    float *limit;     /* where in `below` the kept partners of each begin */
    float *draw[2];   /* points in `below`; the second is 0 unless it is needed */
    float *fill;      /* the weight of each drawn edge */
    int32_t *rank[2]; /* answers: of the unsorted edges, and then of the draws */
    uint64_t *keys;
    uint64_t random;
    float tau;
} star;

NC_INLINE ints lanes(void)
{
    ints lane = {0};
    for (int32_t k = 0; k < WIDTH; k++)
        lane[k] = k;
    return lane;
}

NC_INLINE floats where(ints mask, floats value)
{
    return (floats)(mask & (ints)value);
}

static __attribute__((noinline)) void rank_many(const float *weight, int32_t m, uint64_t *keys,
                                                int32_t *rank)
{
    for (int32_t j = 0; j < m; j++) {
        uint32_t bits;
        memcpy(&bits, &weight[j], sizeof bits);
        keys[j] = (uint64_t)bits << 32 | (uint64_t)j;
    }
    qsort(keys, (size_t)m, sizeof *keys, nc_compare_uint64);
    for (int32_t j = 0; j < m; j++)
        rank[(uint32_t)keys[j]] = j;
}

/* rank[0][j] = the place of edge j in order of weight. Positive floats compare as their bits, and
 * the lowest of those give way to j, which breaks ties. */
NC_INLINE void rank_weights(const star *s, const float *weight, int32_t m)
{
    if (m > SMALL_STAR) {
        rank_many(weight, m, s->keys, s->rank[0]);
        return;
    }
    int32_t *key = s->rank[1];
    for (int32_t j = 0; j < m; j += WIDTH)
        *(ints *)(key + j) = (*(const ints *)(weight + j) & -SMALL_STAR) | (lanes() + j);
    for (int32_t i = 0; i < m; i += WIDTH) {
        const ints mine = *(const ints *)(key + i);
        ints rank = {0};
        for (int32_t j = 0; j < m; j++)
            rank -= key[j] < mine;
        *(ints *)(s->rank[0] + i) = rank;
    }
}

static __attribute__((noinline)) void locate_many(const float *below, int32_t m, const float *draw,
                                                  int32_t count, int32_t *rank)
{
    for (int32_t i = 0; i < count; i++) {
        int32_t low = 0;
        for (int32_t span = m; span > 1; span -= span / 2)
            low += below[low + span / 2] < draw[i] ? span / 2 : 0;
        rank[i] = low;
    }
}

/* rank[t][i] = the edge in whose span of `below` draw[t][i] falls, for i < count. */
NC_INLINE void locate_draws(const star *s, int32_t m, int32_t count)
{
    for (int t = 0; m > SMALL_STAR && t < 2; t++)
        locate_many(s->below, m, s->draw[t], count, s->rank[t]);
    for (int32_t i = 0; m <= SMALL_STAR && i < count; i += WIDTH) {
        const floats first = *(const floats *)(s->draw[0] + i);
        const floats second = *(const floats *)(s->draw[1] + i);
        ints rank[2] = {i + (ints){0}, i + (ints){0}};
        for (int32_t j = i + 1; j < m; j++) {
            rank[0] -= s->below[j] < first;
            rank[1] -= s->below[j] < second;
        }
        *(ints *)(s->rank[0] + i) = rank[0];
        *(ints *)(s->rank[1] + i) = rank[1];
    }
}

/* Join the pairs with l_i l_j > tau. Returns how many of the lightest edges have other pairs. */
NC_INLINE int32_t keep_heavy_pairs(graph *g, const star *s, int32_t m, float inverse)
{
    const float heaviest = s->weight[m - 1] * inverse;
    int32_t open = m - 1;
    for (int32_t i = m - 2; i >= 0 && s->weight[i] * inverse * heaviest > s->tau; i--) {
        const float share = s->weight[i] * inverse, least = s->tau / (share * inverse);
        const end from = s->ends[i];
        int32_t j = m - 1;
        do
            join(g, from, s->ends[j], share * s->weight[j]);
        while (--j > i && s->weight[j] > least);
        s->limit[i] = s->below[j + 1];
        open = j == i ? i : open;
    }
    return open;
}

NC_INLINE void sample_light_pairs(graph *g, star *s, int32_t m, int32_t open, float inverse)
{
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    for (int32_t i = 0; i < open; i += WIDTH) {
        const words bits = (uint32_t)(s->random >> 32) + (words)(lanes() + i) * GOLDEN_STEP;
        const floats uniform = __builtin_convertvector((ints)(bits >> 8), floats) * 0x1p-24F;
        const floats before = *(const floats *)(s->below + i + 1);
        const floats rest = *(const floats *)(s->limit + i) - before;
        const floats fill = *(const floats *)(s->weight + i) * inverse * rest;
        const ints twice = fill > MOST_LEVERAGE * *(const floats *)(s->degree + i);
        const floats span = rest - where(twice, rest / 2), draw = before + span * uniform;
        *(floats *)(s->fill + i) = fill - where(twice, fill / 2);
        *(floats *)(s->draw[0] + i) = draw;
        *(floats *)(s->draw[1] + i) = where(twice, draw + span);
    }
    locate_draws(s, m, open);
    for (int32_t i = 0; i < open; i++) {
        const end from = s->ends[i];
        const float fill = s->fill[i];
        join(g, from, s->ends[NC_MAX(s->rank[0][i], i + 1)], fill);
        if (s->draw[1][i] > 0)
            join(g, from, s->ends[NC_MAX(s->rank[1][i], i + 1)], fill);
    }
}

#endif
