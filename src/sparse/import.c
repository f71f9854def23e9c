#include "sparse/import.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

typedef struct band_facts {
    bool unsorted, lower, upper;
    int32_t least, most; /* of its columns */
} band_facts;

typedef struct import {
    const nestchol_matrix *a;
    int64_t first, columns; /* its place in the whole matrix */
    int bands, parts;
    band_facts facts[NC_MOST_BANDS];
    bool mirror;
    double weight;  /* of the mirrored entries */
    int64_t *start; /* the rows being built */
    int64_t *end;
    int32_t *index;
    double *value;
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
        job->start[i + 1] = to - a.base;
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

/* Count or place one entry of the copy. */
static void deliver(const import *job, int32_t i, int32_t j, double value)
{
    const int64_t p = job->end[i]++;
    if (job->index) {
        job->index[p] = j;
        job->value[p] = value;
    }
}

/* Deliver all that lands in one part of the rows. A sorted triangle arrives sorted. */
static nestchol_status deliver_part(void *context, int64_t part, nc_arena *scratch)
{
    (void)scratch;
    const import *job = context;
    const nestchol_matrix a = *job->a;
    const nc_range mine = nc_band((int32_t)a.n, part, job->parts);
    for (int band = 0; band < job->bands; band++) {
        const nc_range rows = nc_band((int32_t)a.n, band, job->bands);
        const bool mirrored =
            job->mirror && job->facts[band].least < mine.end && job->facts[band].most >= mine.first;
        const int32_t end = mirrored ? rows.end : NC_MIN(rows.end, mine.end);
        for (int32_t i = mirrored ? rows.first : NC_MAX(rows.first, mine.first); i < end; i++) {
            const bool own = i >= mine.first && i < mine.end;
            for (int64_t p = offset_at(&a, i), past = offset_at(&a, i + 1); p < past; p++) {
                const int32_t j = (int32_t)column_at(&a, p);
                if (own)
                    deliver(job, i, j, a.values[p]);
                if (mirrored && j != i && j >= mine.first && j < mine.end)
                    deliver(job, j, i, job->weight * a.values[p]);
            }
        }
    }
    return NESTCHOL_OK;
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

static nestchol_status tidy_band(void *context, int64_t band, nc_arena *scratch)
{
    const import *job = context;
    const nc_range rows = nc_band((int32_t)job->a->n, band, job->bands);
    for (int32_t i = rows.first; i < rows.end; i++) {
        int32_t *index = job->index + job->start[i];
        double *value = job->value + job->start[i];
        const int64_t length = job->end[i] - job->start[i];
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
        job->end[i] = job->start[i] + kept;
    }
    return NESTCHOL_OK;
}

static void close_gaps(const import *job, int64_t n)
{
    int64_t at = 0;
    for (int64_t i = 0; i < n; i++) {
        const int64_t from = job->start[i], length = job->end[i] - from;
        if (from != at) {
            memmove(job->index + at, job->index + from, (size_t)length * sizeof *job->index);
            memmove(job->value + at, job->value + from, (size_t)length * sizeof *job->value);
        }
        job->start[i] = at;
        at += length;
    }
    job->start[n] = at;
}

static nestchol_status copy_rows(const nc_parallel *parallel, import *job, bool tidy,
                                 nc_arena *arena)
{
    const int64_t n = job->a->n;
    job->parts = NC_MIN(parallel->width, job->bands);
    if (job->mirror) {
        memset(job->start, 0, (size_t)(n + 1) * sizeof *job->start);
        job->end = job->start + 1;
        NC_TRY(nc_each(parallel, "count", job->parts, deliver_part, job));
        nc_accumulate(job->start, n);
    }
    job->end = NC_COPY(arena, int64_t, n, job->start, n);
    job->index = NC_NEW(arena, int32_t, job->start[n]);
    job->value = NC_NEW(arena, double, job->start[n]);
    NC_CHECK(arena);
    NC_TRY(nc_each(parallel, "copy", job->parts, deliver_part, job));
    if (tidy) {
        NC_TRY(nc_each(parallel, "sort", job->bands, tidy_band, job));
        close_gaps(job, n);
    }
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
    job.start = NC_NEW(arena, int64_t, a->n + 1);
    NC_CHECK(arena);
    job.start[0] = 0;
    NC_TRY(nc_each(parallel, "check", job.bands, check_band, &job));
    bool unsorted = false, lower = false, upper = false;
    for (int band = 0; band < job.bands; band++) {
        unsorted |= job.facts[band].unsorted;
        lower |= job.facts[band].lower;
        upper |= job.facts[band].upper;
    }
    if (job.mirror && a->storage == NESTCHOL_ONE_TRIANGLE)
        NC_TRY(nc_check_triangle(lower, upper));
    *out = (nc_csr){(int32_t)a->n, job.start, a->indices, a->values};
    if (job.mirror || unsorted || a->index_bits == 64 || a->base != 0) {
        NC_TRY(copy_rows(parallel, &job, unsorted || (job.mirror && lower && upper), arena));
        out->index = job.index;
        out->value = job.value;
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
