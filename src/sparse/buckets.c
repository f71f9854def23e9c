#include "sparse/buckets.h"

#include <stdlib.h>
#include <string.h>

int64_t nc_open_buckets(int64_t *start, int32_t n)
{
    int64_t total = start[0] = 0;
    for (int32_t i = 0; i < n; i++) {
        const int64_t count = start[i + 1];
        start[i + 1] = total;
        total += count;
    }
    return total;
}

typedef struct listing {
    const nc_entry_source *source;
    nc_buckets buckets;
} listing;

static nestchol_status list_band(void *context, int64_t band, nc_arena *scratch)
{
    const listing *job = context;
    const nc_entry_source *source = job->source;
    return source->list(source->context, nc_band(source->rows, band, source->bands), scratch,
                        job->buckets);
}

nestchol_status nc_bucket_entries(const nc_parallel *parallel, const nc_entry_source *source,
                                  nc_arena *arena, nc_raw_csr *csr)
{
    listing job = {source, {.next = csr->start + 1}};
    memset(job.buckets.next, 0, (size_t)source->rows * sizeof *csr->start);
    NC_TRY(nc_each(parallel, "count", source->bands, list_band, &job));
    const int64_t entries = nc_open_buckets(csr->start, source->rows);
    csr->index = job.buckets.index = NC_NEW(arena, int32_t, entries);
    csr->value = job.buckets.value = NC_NEW(arena, double, entries);
    NC_CHECK(arena);
    return nc_each(parallel, "place", source->bands, list_band, &job);
}

nestchol_status nc_sort_row(int32_t *index, double *value, int64_t length, nc_arena *scratch)
{
    if (length <= 64) {
        for (int64_t p = 1; p < length; p++) {
            const int32_t j = index[p];
            const double v = value[p];
            int64_t q = p;
            for (; q > 0 && index[q - 1] > j; q--) {
                index[q] = index[q - 1];
                value[q] = value[q - 1];
            }
            index[q] = j;
            value[q] = v;
        }
        return NESTCHOL_OK;
    }
    const nc_mark mark = nc_arena_mark(scratch);
    uint64_t *key = NC_NEW(scratch, uint64_t, length);
    const double *old = NC_COPY(scratch, double, length, value, length);
    NC_CHECK(scratch);
    const int shift = 33;
    bool sorted = true;
    for (int64_t p = 0; p < length; p++) {
        key[p] = (uint64_t)index[p] << shift | (uint64_t)p;
        sorted &= p == 0 || key[p - 1] < key[p];
    }
    if (!sorted)
        qsort(key, (size_t)length, sizeof *key, nc_compare_uint64);
    for (int64_t p = 0; p < length; p++) {
        index[p] = (int32_t)(key[p] >> shift);
        value[p] = old[key[p] & (((uint64_t)1 << shift) - 1)];
    }
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}

typedef struct sorting {
    int32_t n;
    int bands;
    nc_raw_csr csr;
} sorting;

static nestchol_status sort_band(void *context, int64_t band, nc_arena *scratch)
{
    const sorting *job = context;
    const nc_raw_csr a = job->csr;
    const nc_range rows = nc_band(job->n, band, job->bands);
    for (int32_t i = rows.first; i < rows.end; i++)
        NC_TRY(nc_sort_row(a.index + a.start[i], a.value + a.start[i], a.start[i + 1] - a.start[i],
                           scratch));
    return NESTCHOL_OK;
}

nestchol_status nc_sort_rows(const nc_parallel *parallel, int32_t n, const nc_raw_csr *csr)
{
    sorting job = {n, nc_band_count(csr->start[n] + n), *csr};
    return nc_each(parallel, "sort", job.bands, sort_band, &job);
}
