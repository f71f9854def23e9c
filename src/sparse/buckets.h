/* From entries in any order to CSR, by a counting sort on their rows. A row keeps its entries in
 * the order in which they came. */
#ifndef NC_SPARSE_BUCKETS_H
#define NC_SPARSE_BUCKETS_H

#include "base/parallel.h"
#include "sparse/csr.h"

/* The rows while they are filled. Entries are only counted as long as `index` is NULL. */
typedef struct nc_buckets {
    int64_t *next; /* for each row its count, and later its next free place */
    int32_t *index;
    double *value;
} nc_buckets;

static inline void nc_put_entry(nc_buckets buckets, int32_t i, int32_t j, double value)
{
    const int64_t p = buckets.next[i]++;
    if (buckets.index) {
        buckets.index[p] = j;
        buckets.value[p] = value;
    }
}

/* Turn the counts in start[1..n] into the rows' first places, and return the total. Putting the
 * entries, with start + 1 as `next`, then leaves the offsets of CSR in start[0..n]. */
int64_t nc_open_buckets(int64_t *start, int32_t n);

/* Entries that can be listed twice, in the same order. */
typedef struct nc_entry_source {
    int32_t rows;
    int bands; /* of rows, that can be listed side by side */
    /* Put all entries that fall in these rows. */
    nestchol_status (*list)(void *context, nc_range rows, nc_arena *scratch, nc_buckets buckets);
    void *context;
} nc_entry_source;

/* CSR arrays that may hold duplicates, and whose rows may be out of order. */
typedef struct nc_raw_csr {
    int64_t *start;
    int32_t *index;
    double *value;
} nc_raw_csr;

/* The caller provides the rows + 1 offsets, and the entries go to `arena`. */
nestchol_status nc_bucket_entries(const nc_parallel *parallel, const nc_entry_source *source,
                                  nc_arena *arena, nc_raw_csr *csr);

/* A stable sort by index, so that both triangles sum their duplicates in the same order. */
nestchol_status nc_sort_row(int32_t *index, double *value, int64_t length, nc_arena *scratch);
nestchol_status nc_sort_rows(const nc_parallel *parallel, int32_t n, const nc_raw_csr *csr);

#endif
