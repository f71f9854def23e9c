/* Entries go to their rows by a counting sort in the file's order, with their mirror images. A file
 * sorted by rows or by columns then gives sorted rows, which nc_import leaves where they are.
 * Each task owns a range of rows, and visits only the blocks that reach into it. */
#include "io/assemble.h"

#include <math.h>

#include "base/numbers.h"
#include "sparse/buckets.h"
#include "sparse/import.h"

enum {
    MOST_PARTS = 16,           /* a shuffled file is scanned once by each */
    MOST_EMPTY_ROWS = 1 << 24, /* more mean a wrong header, which would cost gigabytes */
    LARGEST_SQUARE = 1000      /* of sparse vectors; a larger square is a matrix given by mistake */
};

typedef struct span {
    const nc_triplets *block;
    int32_t least, most; /* of its rows and columns */
    bool lower, upper;   /* it has entries on that side of the diagonal */
} span;

typedef struct sorting {
    int32_t n;
    int parts;
    double mirror; /* the factor on mirror images; 0 for none */
    int64_t blocks;
    span *spans;
} sorting;

static nestchol_status measure_block(void *context, int64_t b, nc_arena *scratch)
{
    (void)scratch;
    span *reach = &((sorting *)context)->spans[b];
    const nc_triplets block = *reach->block;
    int32_t least = INT32_MAX, most = -1;
    int lower = 0, upper = 0;
    for (int64_t k = 0; k < block.count; k++) {
        const int32_t i = block.row[k], j = block.column[k];
        least = NC_MIN(least, NC_MIN(i, j));
        most = NC_MAX(most, NC_MAX(i, j));
        lower |= i > j;
        upper |= i < j;
    }
    *reach = (span){reach->block, least, most, lower, upper};
    return NESTCHOL_OK;
}

static nestchol_status list_entries(void *context, nc_range mine, nc_arena *scratch,
                                    nc_buckets buckets)
{
    (void)scratch;
    const sorting job = *(const sorting *)context;
    const bool mirrored = job.mirror != 0;
    for (const span *reach = job.spans; reach < job.spans + job.blocks; reach++) {
        if (reach->most < mine.first || reach->least >= mine.end)
            continue;
        const nc_triplets block = *reach->block;
        for (int64_t k = 0; k < block.count; k++) {
            const int32_t i = block.row[k], j = block.column[k];
            if (nc_in_range(mine, i))
                nc_put_entry(buckets, i, j, block.value[k]);
            if (mirrored && i != j && nc_in_range(mine, j))
                nc_put_entry(buckets, j, i, job.mirror * block.value[k]);
        }
    }
    return NESTCHOL_OK;
}

static nestchol_status sort_into_rows(const nc_assembly *to, sorting job, nc_csr *a)
{
    const nc_entry_source source = {job.n, job.parts, list_entries, &job};
    nc_raw_csr raw = {.start = NC_NEW(to->scratch, int64_t, (int64_t)job.n + 1)};
    NC_CHECK(to->scratch);
    NC_TRY(nc_bucket_entries(to->parallel, &source, to->unsorted, &raw));
    const nestchol_matrix rows = {job.n, raw.start, raw.index, raw.value, .offset_bits = 64};
    NC_TRY(nc_import(to->parallel, &rows, to->result, a));
    if (a->value != raw.value)
        nc_arena_free(to->unsorted);
    return NESTCHOL_OK;
}

nestchol_status nc_refuse_pair(int32_t i, int32_t j)
{
    return NC_FAIL(NESTCHOL_BAD_INPUT,
                   "the header says symmetric, which means one triangle, but both (%d, %d) and "
                   "(%d, %d) are given: call it general, or leave one triangle out",
                   i, j, j, i);
}

/* A symmetric file may mix the triangles, but mirroring would double a pair that it gives twice. */
static nestchol_status check_one_of_each_pair(const nc_assembly *to, sorting job)
{
    nc_csr a;
    job.mirror = 0;
    NC_TRY(sort_into_rows(to, job, &a));
    for (int32_t i = 0; i < a.n; i++)
        for (int64_t p = a.start[i]; p < a.start[i + 1] && a.index[p] < i; p++)
            if (a.value[p] != 0 && nc_csr_at(&a, a.index[p], i) != 0)
                return nc_refuse_pair(i, a.index[p]);
    return NESTCHOL_OK;
}

static nestchol_status check_triangles(const nc_assembly *to, const sorting *job)
{
    bool lower = false, upper = false;
    for (int64_t b = 0; b < job->blocks; b++) {
        lower |= job->spans[b].lower;
        upper |= job->spans[b].upper;
    }
    if (job->mirror == 0 || !lower || !upper)
        return NESTCHOL_OK;
    NC_TRY(check_one_of_each_pair(to, *job));
    nc_arena_free(to->unsorted);
    nc_arena_free(to->result);
    return NESTCHOL_OK;
}

nestchol_status nc_check_row_count(int64_t rows, int64_t entries)
{
    if (rows > 2 * entries + MOST_EMPTY_ROWS)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the header gives %lld rows for only %lld entries",
                       (long long)rows, (long long)entries);
    return NESTCHOL_OK;
}

nestchol_status nc_assemble_matrix(const nc_assembly *to, nc_table *table, nc_csr *a)
{
    NC_TRY(nc_table_place(table, false, to->scratch));
    NC_TRY(nc_check_row_count(table->rows, table->count));
    const int workers = NC_MIN(to->parallel->width, MOST_PARTS);
    sorting job = {.n = (int32_t)table->rows,
                   .parts = NC_MIN(workers, nc_band_count(table->count)),
                   .mirror = table->symmetry};
    for (const nc_triplets *block = table->first; block; block = block->next)
        job.blocks++;
    job.spans = NC_NEW(to->scratch, span, job.blocks);
    NC_CHECK(to->scratch);
    span *reach = job.spans;
    for (const nc_triplets *block = table->first; block; block = block->next)
        *reach++ = (span){.block = block};
    NC_TRY(nc_each(to->parallel, "measure", job.blocks, measure_block, &job));
    NC_TRY(check_triangles(to, &job));
    return sort_into_rows(to, job, a);
}

/* The first value is stored as it is, since adding it to zero would lose the sign of a zero. */
nestchol_status nc_add_entry(double *sum, int32_t i, int32_t j, double value)
{
    *sum = *sum == 0 ? value : *sum + value;
    if (isinf(*sum))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the duplicates of entry (%d, %d) overflow", i, j);
    return NESTCHOL_OK;
}

nestchol_status nc_check_not_a_matrix(const nc_table *table)
{
    const long long n = table->rows;
    if (table->layout == NC_SPARSE && n == table->columns && n > LARGEST_SQUARE)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "this is a sparse %lld x %lld matrix, not vectors", n,
                       n);
    return NESTCHOL_OK;
}

nestchol_status nc_assemble_vectors(const nc_assembly *to, nc_table *table,
                                    nestchol_vectors *vectors)
{
    const int64_t n = table->rows;
    NC_TRY(nc_check_not_a_matrix(table));
    NC_TRY(nc_table_place(table, true, to->scratch));
    double *values = NC_ZEROS(to->result, double, (n * table->columns));
    NC_CHECK(to->result);
    for (const nc_triplets *block = table->first; block; block = block->next) {
        for (int64_t k = 0; k < block->count; k++) {
            const int32_t i = block->row[k], j = block->column[k];
            NC_TRY(nc_add_entry(&values[i + j * n], i, j, block->value[k]));
            if (table->symmetry != NC_GENERAL && i != j)
                NC_TRY(nc_add_entry(&values[j + i * n], j, i, table->symmetry * block->value[k]));
        }
    }
    *vectors = (nestchol_vectors){n, table->columns, values};
    return NESTCHOL_OK;
}
