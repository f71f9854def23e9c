#include "factor/dense.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/blas.h"
#include "base/numbers.h"

static const double NULL_PIVOT = 1e-12, LEAST_PIVOT = 4 * DBL_EPSILON, MOST_NOISE = 1e-8;

/* Below SMALL multiply-adds a call to the BLAS costs more than it saves. */
enum { BLOCK = 32, SMALL = 2048 };

/* Multiply-adds in one call to the BLAS, which cannot be cancelled: a few tenths of a second. */
static const double LONGEST_CALL = 4e9;

nestchol_status nc_vet_pivot(double *pivot, int64_t *null_pivots)
{
    if (*pivot > NULL_PIVOT)
        return NESTCHOL_OK;
    if (!(*pivot >= -MOST_NOISE))
        return NC_FAIL(NESTCHOL_NOT_POSITIVE_DEFINITE,
                       "the matrix is not positive definite: elimination leaves a pivot of %.3g "
                       "times its diagonal entry",
                       *pivot);
    ++*null_pivots;
    if (*pivot < LEAST_PIVOT)
        *pivot = 1;
    return NESTCHOL_OK;
}

/* c -= l l[0]^T for one column c. */
static void update_column(const double *restrict l, int64_t lead, int32_t depth, double *restrict c,
                          int32_t rows)
{
    int32_t k = 0;
    for (; k + 1 < depth; k += 2, l += 2 * lead)
        for (int32_t i = 0; i < rows; i++)
            c[i] -= l[i] * l[0] + l[lead + i] * l[lead];
    for (int32_t i = 0; k < depth && i < rows; i++)
        c[i] -= l[i] * l[0];
}

static nestchol_status factor_by_columns(double *a, int64_t lead, int32_t rows, int32_t columns,
                                         int64_t *null_pivots)
{
    for (int32_t j = 0; j < columns; j++) {
        double *column = a + j * lead + j;
        update_column(a + j, lead, j, column, rows - j);
        NC_TRY(nc_vet_pivot(column, null_pivots));
        const double inverse = 1 / sqrt(column[0]);
        for (int32_t i = 0; i < rows - j; i++)
            column[i] *= inverse;
    }
    return NESTCHOL_OK;
}

/* LAPACK works on a copy, so that a block with a doubtful pivot can be done again with care. */
static nestchol_status factor_block(double *a, int64_t lead, int32_t n, double *copy,
                                    int64_t *null_pivots)
{
    for (int64_t j = 0; j < n; j++)
        memcpy(copy + j * n + j, a + j * lead + j, (size_t)(n - j) * sizeof *a);
    nc_blas_enter();
    bool sound = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, copy, n) == 0;
    nc_blas_leave();
    for (int64_t j = 0; sound && j < n; j++)
        sound = copy[j * n + j] > sqrt(NULL_PIVOT);
    if (!sound)
        return factor_by_columns(a, lead, n, n, null_pivots);
    for (int64_t j = 0; j < n; j++)
        memcpy(a + j * lead + j, copy + j * n + j, (size_t)(n - j) * sizeof *a);
    return NESTCHOL_OK;
}

static nestchol_status factor_by_halves(double *a, int64_t lead, int32_t rows, int32_t columns,
                                        double *copy, int64_t *null_pivots)
{
    if (columns > BLOCK) {
        const int32_t half = (columns / BLOCK + 1) / 2 * BLOCK;
        double *rest = a + half * lead + half;
        NC_TRY(factor_by_halves(a, lead, rows, half, copy, null_pivots));
        NC_TRY(nc_dense_update(a + half, lead, half, 1, rest, lead, rows - half, columns - half));
        return factor_by_halves(rest, lead, rows - half, columns - half, copy, null_pivots);
    }
    NC_TRY(factor_block(a, lead, columns, copy, null_pivots));
    if (rows > columns) {
        nc_blas_enter();
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, rows - columns,
                    columns, 1, a, (int)lead, a + columns, (int)lead);
        nc_blas_leave();
    }
    return NESTCHOL_OK;
}

nestchol_status nc_dense_factor(double *a, int64_t lead, int32_t rows, int32_t columns,
                                nc_arena *scratch, int64_t *null_pivots)
{
    if ((double)rows * columns * columns <= 2 * SMALL || columns <= 4)
        return factor_by_columns(a, lead, rows, columns, null_pivots);
    const nc_mark mark = nc_arena_mark(scratch);
    double *copy = NC_NEW(scratch, double, (int64_t)BLOCK *BLOCK);
    NC_CHECK(scratch);
    NC_TRY(factor_by_halves(a, lead, rows, columns, copy, null_pivots));
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}

nestchol_status nc_dense_update(const double *l, int64_t l_lead, int32_t depth, double keep,
                                double *c, int64_t c_lead, int32_t rows, int32_t columns)
{
    if ((double)rows * columns * depth <= SMALL) {
        for (int32_t j = 0; j < columns; j++) {
            if (keep == 0)
                memset(c + j * c_lead + j, 0, (size_t)(rows - j) * sizeof *c);
            update_column(l + j, l_lead, depth, c + j * c_lead + j, rows - j);
        }
        return NESTCHOL_OK;
    }
    if ((double)rows * columns * depth > LONGEST_CALL && columns > 2 * BLOCK) {
        const int32_t half = columns / 2;
        NC_TRY(nc_dense_update(l, l_lead, depth, keep, c, c_lead, rows, half));
        return nc_dense_update(l + half, l_lead, depth, keep, c + half * c_lead + half, c_lead,
                               rows - half, columns - half);
    }
    nc_blas_enter();
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, columns, depth, -1, l, (int)l_lead, keep,
                c, (int)c_lead);
    if (rows > columns)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, rows - columns, columns, depth, -1,
                    l + columns, (int)l_lead, l, (int)l_lead, keep, c + columns, (int)c_lead);
    nc_blas_leave();
    return nc_check_cancellation();
}
