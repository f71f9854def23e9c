/* The checked form of a whole matrix, and its division into bands of rows for parallel loops. */
#ifndef NC_SPARSE_CSR_H
#define NC_SPARSE_CSR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"

#define NC_MOST_UNKNOWNS (INT32_MAX - (1 << 20) + 1)

/* Both triangles, with each row sorted and free of duplicates. A view: it owns nothing. */
typedef struct nc_csr {
    int32_t n;
    const int64_t *start; /* n + 1 */
    const int32_t *index;
    const double *value;
} nc_csr;

typedef struct nc_range {
    int32_t first, end;
} nc_range;

static inline bool nc_in_range(nc_range range, int32_t i)
{
    return i >= range.first && i < range.end;
}

enum { NC_MOST_BANDS = 128 };

/* How many bands share `work` entries. It never follows the worker count, so sums repeat. */
static inline int nc_band_count(int64_t work)
{
    const int64_t count = 1 + (work >> 18);
    return count < NC_MOST_BANDS ? (int)count : NC_MOST_BANDS;
}

static inline nc_range nc_band(int32_t n, int64_t band, int bands)
{
    return (nc_range){(int32_t)(n * band / bands), (int32_t)(n * (band + 1) / bands)};
}

static inline int nc_csr_bands(const nc_csr *a)
{
    return nc_band_count(a->start[a->n] + a->n);
}

static inline nc_range nc_csr_band(const nc_csr *a, int64_t band)
{
    return nc_band(a->n, band, nc_csr_bands(a));
}

/* Among n rows with so many entries, one that is longer than this is a hub. */
static inline int64_t nc_hub_length(int32_t n, int64_t entries)
{
    return 32 + 10 * entries / n;
}

enum { NC_HUB = -1 }; /* the label of a hub, where the other rows are put in groups */

/* The k-th of a fixed, random sample of the rows. */
static inline int32_t nc_sampled_row(int32_t rows, int k)
{
    return (int32_t)(nc_uniform(0, (uint64_t)k) * rows);
}

/* What looks at a sample passes over longer rows than this. */
enum { NC_LONGEST_SAMPLED = 4096 };

/* a_ij, or zero if it is not stored. */
static inline double nc_csr_at(const nc_csr *a, int32_t i, int32_t j)
{
    int64_t low = a->start[i], high = a->start[i + 1];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (a->index[middle] < j)
            low = middle + 1;
        else
            high = middle;
    }
    return low < a->start[i + 1] && a->index[low] == j ? a->value[low] : 0;
}

#endif
