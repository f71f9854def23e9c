#include "sparse/import.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "sparse/buckets.h"

typedef struct band_facts {
    bool unsorted, lower, upper;
    int32_t least, most; /* of its columns */
} band_facts;

typedef struct import {
    const nestchol_matrix *a;
    int64_t first, columns; /* its place in the whole matrix */
    int bands;
    band_facts facts[NC_MOST_BANDS];
    bool mirror;
    double weight;   /* of the mirrored entries */
    nc_raw_csr rows; /* that are being built */
    int64_t *end;    /* of each, once its duplicates are summed */
} import;

static int64_t integer_at(const void *array, int bits, int64_t k)
{
    return bits == 64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k];
}

static int64_t offset_at(const nestchol_matrix *a, int64_t i)
{
    return integer_at(a->offsets, a->offset_bits, i) - a->base;
}

static int64_t column_at(const nestchol_matrix *a, int64_t p)
{
    return (int64_t)((uint64_t)integer_at(a->indices, a->index_bits, p) - (uint64_t)a->base);
}

static bool known_width(int bits)
{
    return bits == 0 || bits == 32 || bits == 64;
}

nestchol_status nc_check_description(const nestchol_matrix *a, int64_t *entries)
{
    if (!a)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the matrix is NULL");
    if (a->n < 0)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "n is %lld, which is negative", (long long)a->n);
    if (a->n > NC_MOST_UNKNOWNS)
        return NC_FAIL(NESTCHOL_TOO_LARGE, "n is %lld, and the limit is %d", (long long)a->n,
                       NC_MOST_UNKNOWNS);
    if (!known_width(a->offset_bits) || !known_width(a->index_bits))
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "offset_bits is %d and index_bits is %d; each must be 32 or 64",
                       a->offset_bits, a->index_bits);
    if (a->base != 0 && a->base != 1)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "base is %d; it must be 0 or 1", a->base);
    if (a->storage != NESTCHOL_BOTH_TRIANGLES && a->storage != NESTCHOL_ONE_TRIANGLE)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "storage is %d, which names no storage", a->storage);
    if (!a->offsets)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the matrix's offsets are NULL");
    const long long first = integer_at(a->offsets, a->offset_bits, 0);
    const long long last = integer_at(a->offsets, a->offset_bits, a->n);
    if (first != a->base || last < first)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the offsets run from %lld to %lld, but must rise from the base, %d", first,
                       last, a->base);
    if (last > first && (!a->indices || !a->values))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the matrix's indices or values are NULL");
    *entries = last - first;
    return NESTCHOL_OK;
}

static nestchol_status refuse_entry(const import *job, int64_t i, int64_t p)
{
    const nestchol_matrix *a = job->a;
    const long long row = job->first + i + a->base,
                    column = integer_at(a->indices, a->index_bits, p);
    if (column < a->base || column >= job->columns + a->base)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "row %lld has column index %lld, outside %d to %lld",
                       row, column, a->base, (long long)job->columns + a->base - 1);
    return NC_FAIL(NESTCHOL_BAD_INPUT, "entry (%lld, %lld) of the matrix is %g", row, column,
                   a->values[p]);
}

static nestchol_status check_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    import *job = context;
    const nestchol_matrix a = *job->a;
    const nc_range rows = nc_band((int32_t)a.n, band, job->bands);
    const int64_t past = offset_at(&a, a.n) + a.base;
    const uint64_t columns = (uint64_t)job->columns;
    band_facts facts = {.least = INT32_MAX, .most = -1};
    for (int32_t i = rows.first; i < rows.end; i++) {
        const long long from = integer_at(a.offsets, a.offset_bits, i);
        const long long to = integer_at(a.offsets, a.offset_bits, i + 1);
        if (from < a.base || to < from || to > past)
            return NC_FAIL(NESTCHOL_BAD_INPUT, "the offsets must rise, but row %d has %lld to %lld",
                           i + a.base, from, to);
        job->rows.start[i + 1] = to - a.base;
        int64_t previous = -1, least = job->columns, most = -1;
        for (int64_t p = from - a.base; p < to - a.base; p++) {
            const int64_t j = column_at(&a, p);
            if ((uint64_t)j >= columns || !(fabs(a.values[p]) <= DBL_MAX))
                return refuse_entry(job, i, p);
            facts.unsorted |= j <= previous;
            previous = j;
            least = NC_MIN(least, j);
            most = NC_MAX(most, j);
        }
        facts.lower |= least < i;
        facts.upper |= most > i;
        facts.least = NC_MIN(facts.least, (int32_t)least);
        facts.most = NC_MAX(facts.most, (int32_t)most);
    }
    job->facts[band] = facts;
    return NESTCHOL_OK;
}

/* A sorted triangle arrives sorted. */
static nestchol_status list_entries(void *context, nc_range mine, nc_arena *scratch,
                                    nc_buckets buckets)
{
    (void)scratch;
    const import *job = context;
    const nestchol_matrix a = *job->a;
    for (int band = 0; band < job->bands; band++) {
        const nc_range rows = nc_band((int32_t)a.n, band, job->bands);
        const bool mirrored =
            job->mirror && job->facts[band].least < mine.end && job->facts[band].most >= mine.first;
        const int32_t end = mirrored ? rows.end : NC_MIN(rows.end, mine.end);
        for (int32_t i = mirrored ? rows.first : NC_MAX(rows.first, mine.first); i < end; i++) {
            const bool own = nc_in_range(mine, i);
            for (int64_t p = offset_at(&a, i), past = offset_at(&a, i + 1); p < past; p++) {
                const int32_t j = (int32_t)column_at(&a, p);
                if (own)
                    nc_put_entry(buckets, i, j, a.values[p]);
                if (mirrored && j != i && nc_in_range(mine, j))
                    nc_put_entry(buckets, j, i, job->weight * a.values[p]);
            }
        }
    }
    return NESTCHOL_OK;
}

static nestchol_status tidy_band(void *context, int64_t band, nc_arena *scratch)
{
    const import *job = context;
    const nc_range rows = nc_band((int32_t)job->a->n, band, job->bands);
    for (int32_t i = rows.first; i < rows.end; i++) {
        int32_t *index = job->rows.index + job->rows.start[i];
        double *value = job->rows.value + job->rows.start[i];
        const int64_t length = job->rows.start[i + 1] - job->rows.start[i];
        NC_TRY(nc_sort_row(index, value, length, scratch));
        int64_t kept = 0;
        for (int64_t p = 0; p < length; p++) {
            if (kept == 0 || index[kept - 1] != index[p]) {
                index[kept] = index[p];
                value[kept++] = value[p];
            } else if (!isfinite(value[kept - 1] += value[p])) {
                return NC_FAIL(NESTCHOL_BAD_INPUT, "the duplicates of entry (%d, %d) overflow",
                               (int32_t)job->first + i + job->a->base, index[p] + job->a->base);
            }
        }
        job->end[i] = job->rows.start[i] + kept;
    }
    return NESTCHOL_OK;
}

static void close_gaps(const import *job, int64_t n)
{
    int64_t at = 0;
    for (int64_t i = 0; i < n; i++) {
        const int64_t from = job->rows.start[i], length = job->end[i] - from;
        if (from != at) {
            memmove(job->rows.index + at, job->rows.index + from,
                    (size_t)length * sizeof *job->rows.index);
            memmove(job->rows.value + at, job->rows.value + from,
                    (size_t)length * sizeof *job->rows.value);
        }
        job->rows.start[i] = at;
        at += length;
    }
    job->rows.start[n] = at;
}

/* Without a mirror image, each entry keeps its place. */
static nestchol_status copy_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const import *job = context;
    const nestchol_matrix a = *job->a;
    const nc_raw_csr to = job->rows;
    const nc_range rows = nc_band((int32_t)a.n, band, job->bands);
    for (int64_t p = to.start[rows.first], end = to.start[rows.end]; p < end; p++) {
        to.index[p] = (int32_t)column_at(&a, p);
        to.value[p] = a.values[p];
    }
    return NESTCHOL_OK;
}

static nestchol_status copy_rows(const nc_parallel *parallel, import *job, nc_arena *arena)
{
    const int32_t n = (int32_t)job->a->n;
    const nc_entry_source source = {n, NC_MIN(parallel->width, job->bands), list_entries, job};
    if (job->mirror)
        return nc_bucket_entries(parallel, &source, arena, &job->rows);
    job->rows.index = NC_NEW(arena, int32_t, job->rows.start[n]);
    job->rows.value = NC_NEW(arena, double, job->rows.start[n]);
    NC_CHECK(arena);
    return nc_each(parallel, "copy", job->bands, copy_band, job);
}

/* Sort each row, and sum its duplicates. */
static nestchol_status tidy_rows(const nc_parallel *parallel, import *job, nc_arena *arena)
{
    job->end = NC_NEW(arena, int64_t, job->a->n);
    NC_CHECK(arena);
    NC_TRY(nc_each(parallel, "sort", job->bands, tidy_band, job));
    close_gaps(job, job->a->n);
    return NESTCHOL_OK;
}

nestchol_status nc_check_triangle(bool lower, bool upper)
{
    return lower && upper
               ? NC_FAIL(NESTCHOL_BAD_INPUT, "the matrix is declared as one triangle, but "
                                             "has entries on both sides of the diagonal")
               : NESTCHOL_OK;
}

static nestchol_status convert(const nc_parallel *parallel, import job, nc_arena *arena,
                               nc_csr *out)
{
    const nestchol_matrix *a = job.a;
    job.bands = nc_band_count(offset_at(a, a->n) + a->n);
    job.rows.start = NC_NEW(arena, int64_t, a->n + 1);
    NC_CHECK(arena);
    job.rows.start[0] = 0;
    NC_TRY(nc_each(parallel, "check", job.bands, check_band, &job));
    bool unsorted = false, lower = false, upper = false;
    for (int band = 0; band < job.bands; band++) {
        unsorted |= job.facts[band].unsorted;
        lower |= job.facts[band].lower;
        upper |= job.facts[band].upper;
    }
    if (job.mirror && a->storage == NESTCHOL_ONE_TRIANGLE)
        NC_TRY(nc_check_triangle(lower, upper));
    *out = (nc_csr){(int32_t)a->n, job.rows.start, a->indices, a->values};
    if (job.mirror || unsorted || a->index_bits == 64 || a->base != 0) {
        NC_TRY(copy_rows(parallel, &job, arena));
        if (unsorted || (job.mirror && lower && upper))
            NC_TRY(tidy_rows(parallel, &job, arena));
        out->index = job.rows.index;
        out->value = job.rows.value;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_import(const nc_parallel *parallel, const nestchol_matrix *a, nc_arena *arena,
                          nc_csr *out)
{
    int64_t entries;
    NC_TRY(nc_check_description(a, &entries));
    const bool mirror = a->storage == NESTCHOL_ONE_TRIANGLE;
    return convert(parallel, (import){a, 0, a->n, .mirror = mirror, .weight = 1}, arena, out);
}

nestchol_status nc_import_rows(const nc_parallel *parallel, const nestchol_matrix *a, int32_t first,
                               int32_t columns, nc_arena *arena, nc_csr *out)
{
    return convert(parallel, (import){a, first, columns, .weight = 1}, arena, out);
}

nestchol_status nc_mirror_pattern(const nc_parallel *parallel, const nc_csr *a, nc_arena *arena,
                                  nc_csr *out)
{
    const nestchol_matrix view = {a->n, a->start, a->index, a->value, .offset_bits = 64};
    return convert(parallel, (import){&view, 0, a->n, .mirror = true, .weight = 0}, arena, out);
}
