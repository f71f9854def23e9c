#include "factor/dense.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "base/blas.h"
#include "base/numbers.h"
#include "factor/pivot.h"

#ifdef NC_IN_FLOATS
typedef float real;
#define SYRK cblas_ssyrk
#define GEMM cblas_sgemm
#define KERNELS NC_THIS_BUILD(nc_dense_float)
#else
typedef double real;
#define SYRK cblas_dsyrk
#define GEMM cblas_dgemm
#define KERNELS NC_THIS_BUILD(nc_dense_double)
#endif

typedef real reals __attribute__((vector_size(NC_VECTOR_BYTES), aligned(sizeof(real)), may_alias));

/* A tile of TALL registers by WIDE columns stays in the registers. */
enum { SPAN = NC_VECTOR_BYTES / sizeof(real), TALL = 3, WIDE = 4 };

/* So many columns of a tile's rows stay in the first cache. */
enum { DEEPEST = 64 };

/* Multiply-adds in one call to the BLAS, which cannot be cancelled: a few tenths of a second. */
static const double LONGEST_CALL = 4e9;

/* A part of a matrix that is stored by columns, `lead` apart. */
typedef struct matrix {
    real *at;
    int64_t lead;
    int32_t rows, columns;
} matrix;

static matrix from(matrix a, int64_t row, int64_t column)
{
    return (matrix){a.at + column * a.lead + row, a.lead, a.rows - (int32_t)row,
                    a.columns - (int32_t)column};
}

static matrix first_columns(matrix a, int32_t columns)
{
    return (matrix){a.at, a.lead, a.rows, columns};
}

/* ---- c = keep * c - l l1^T, where the BLAS would spend more on copying than on arithmetic ---- */

/* The tile at c, of which `rows` exist. Its rows of l are at `left`, and those of l1 at `right`. */
NC_INLINE void update_tile(int tall, int wide, matrix left, const real *right, int64_t right_lead,
                           bool keep, real *c, int64_t c_lead, int rows)
{
    reals sum[WIDE][TALL] = {0};
    for (int32_t k = 0; k < left.columns; k++, left.at += left.lead, right += right_lead) {
#pragma GCC unroll 4
        for (int j = 0; j < wide; j++)
#pragma GCC unroll 3
            for (int i = 0; i < tall; i++)
                sum[j][i] -= ((const reals *)left.at)[i] * right[j];
    }
#pragma GCC unroll 4
    for (int j = 0; j < wide; j++, c += c_lead) {
        const reals only = sum[j][0];
        for (int i = 0; rows < SPAN && i < rows; i++)
            c[i] = keep ? c[i] + only[i] : only[i];
#pragma GCC unroll 3
        for (int i = 0; i < tall; i++)
            if (rows >= SPAN && keep)
                ((reals *)c)[i] += sum[j][i];
            else if (rows >= SPAN)
                ((reals *)c)[i] = sum[j][i];
    }
}

/* The rows of c from `first` on, as far as the diagonal. */
NC_INLINE void update_rows(int tall, int rows, int32_t first, matrix left, matrix l, bool keep,
                           matrix c)
{
    const int32_t end = NC_MIN(c.columns, first + rows);
    int64_t j = 0;
    for (; j + WIDE <= end; j += WIDE)
        update_tile(tall, WIDE, left, l.at + j, l.lead, keep, from(c, first, j).at, c.lead, rows);
    for (; j < end; j++)
        update_tile(tall, 1, left, l.at + j, l.lead, keep, from(c, first, j).at, c.lead, rows);
}

static void update_by_tiles(matrix l, bool keep, matrix c)
{
    int32_t i = 0;
    for (; i + TALL * SPAN <= c.rows; i += TALL * SPAN)
        update_rows(TALL, TALL * SPAN, i, from(l, i, 0), l, keep, c);
    if (i + 2 * SPAN <= c.rows) {
        update_rows(2, 2 * SPAN, i, from(l, i, 0), l, keep, c);
        i += 2 * SPAN;
    } else if (i + SPAN <= c.rows) {
        update_rows(1, SPAN, i, from(l, i, 0), l, keep, c);
        i += SPAN;
    }
    const int rest = (c.rows - i) % SPAN;
    if (rest == 0)
        return;
    reals padded[DEEPEST];
    for (int64_t k = 0; k < l.columns; k++) {
        padded[k] = (reals){0};
        for (int r = 0; r < rest; r++)
            ((real *)&padded[k])[r] = l.at[k * l.lead + i + r];
    }
    update_rows(1, rest, i, (matrix){(real *)padded, SPAN, SPAN, l.columns}, l, keep, c);
}

static nestchol_status update_by_blas(matrix l, bool keep, matrix c)
{
    if ((double)c.rows * c.columns * l.columns > LONGEST_CALL && c.columns > DEEPEST) {
        const int32_t half = c.columns / 2;
        NC_TRY(update_by_blas(l, keep, first_columns(c, half)));
        return update_by_blas(from(l, half, 0), keep, from(c, half, half));
    }
    nc_blas_enter();
    SYRK(CblasColMajor, CblasLower, CblasNoTrans, c.columns, l.columns, -1, l.at, (int)l.lead, keep,
         c.at, (int)c.lead);
    if (c.rows > c.columns)
        GEMM(CblasColMajor, CblasNoTrans, CblasTrans, c.rows - c.columns, c.columns, l.columns, -1,
             l.at + c.columns, (int)l.lead, l.at, (int)l.lead, keep, c.at + c.columns, (int)c.lead);
    nc_blas_leave();
    return nc_check_cancellation();
}

static nestchol_status update_matrix(matrix l, bool keep, matrix c)
{
    if (l.columns >= DEEPEST && c.columns >= 2 * DEEPEST)
        return update_by_blas(l, keep, c);
    for (int32_t k = 0; k < l.columns; k += DEEPEST)
        update_by_tiles(first_columns(from(l, 0, k), NC_MIN(DEEPEST, l.columns - k)), keep || k > 0,
                        c);
    return NESTCHOL_OK;
}

/* ---- The factorization ---- */

/* In floats a small pivot is mostly rounding, and the matrix needs doubles. */
static nestchol_status vet(real *pivot, int64_t *null_pivots)
{
#ifdef NC_IN_FLOATS
    (void)null_pivots;
    return *pivot > 4 * FLT_EPSILON
               ? NESTCHOL_OK
               : NC_FAIL(NESTCHOL_NOT_POSITIVE_DEFINITE, "a pivot is too small for floats");
#else
    return *pivot > NC_NULL_PIVOT ? NESTCHOL_OK : nc_vet_pivot(pivot, null_pivots);
#endif
}

/* Column j, which lacks the updates of the j before it. */
NC_INLINE nestchol_status factor_column(matrix a, int j, int64_t *null_pivots)
{
    real *restrict column = a.at + j * a.lead, row[WIDE], pivot = column[j];
    for (int k = 0; k < j; k++) {
        row[k] = a.at[k * a.lead + j];
        pivot -= row[k] * row[k];
    }
    NC_TRY(vet(&pivot, null_pivots));
    column[j] = (real)sqrt((double)pivot);
    const real inverse = 1 / column[j];
    NC_INDEPENDENT
    for (int32_t i = j + 1; i < a.rows; i++) {
        real sum = column[i];
        for (int k = 0; k < j; k++)
            sum -= a.at[k * a.lead + i] * row[k];
        column[i] = sum * inverse;
    }
    return NESTCHOL_OK;
}

/* Left-looking, WIDE columns at a time. */
static nestchol_status factor_narrow(matrix a, int64_t *null_pivots)
{
    for (int32_t first = 0; first < a.columns; first += WIDE) {
        const matrix next = first_columns(from(a, first, first), NC_MIN(WIDE, a.columns - first));
        if (first > 0)
            update_by_tiles(first_columns(from(a, first, 0), first), true, next);
#pragma GCC unroll 4
        for (int j = 0; j < WIDE; j++)
            if (j < next.columns)
                NC_TRY(factor_column(next, j, null_pivots));
    }
    return NESTCHOL_OK;
}

static nestchol_status factor_by_halves(matrix a, int64_t *null_pivots)
{
    enum { NARROW = DEEPEST / 2 };
    if (a.columns <= NARROW)
        return factor_narrow(a, null_pivots);
    const int32_t half = (a.columns / NARROW + 1) / 2 * NARROW;
    NC_TRY(factor_by_halves(first_columns(a, half), null_pivots));
    NC_TRY(update_matrix(first_columns(from(a, half, 0), half), true, from(a, half, half)));
    return factor_by_halves(from(a, half, half), null_pivots);
}

/* ---- On panels ---- */

static matrix matrix_of(nc_panel panel)
{
    return (matrix){panel.value, panel.rows, panel.rows, panel.columns};
}

static nestchol_status factor(nc_panel a, int64_t *null_pivots)
{
    return factor_by_halves(matrix_of(a), null_pivots);
}

static nestchol_status update(nc_panel pivots, bool keep, nc_panel c)
{
    return update_matrix(from(matrix_of(pivots), pivots.rows - c.rows, 0), keep, matrix_of(c));
}

/* Places mostly come in runs, and one that spans a register is added at once. */
static void extend_add(nc_panel term, const int32_t *place, int64_t first, nc_panel to)
{
    const int64_t n = term.rows;
    for (int64_t j = 0; j < term.columns && place[j] < first + to.columns; j++) {
        if (place[j] < first)
            continue;
        const real *restrict source = (const real *)term.value + j * n;
        real *restrict target = (real *)to.value + (place[j] - first) * to.rows;
        int64_t i = j;
        for (; i + SPAN <= n; i += SPAN)
            if (place[i + SPAN - 1] - place[i] == SPAN - 1)
                *(reals *)(target + (place[i] - first)) += *(const reals *)(source + i);
            else
#pragma GCC unroll 16
                for (int64_t k = i; k < i + SPAN; k++)
                    target[place[k] - first] += source[k];
        for (; i < n; i++)
            target[place[i] - first] += source[i];
    }
}

const nc_dense_kernels KERNELS = {factor, update, extend_add};
