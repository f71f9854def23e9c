#include "operator/kernels.h"

#include "operator/slice_kernels.h"

typedef enum action { FORWARD, BACKWARD, PRODUCT } action;

NC_INLINE void add_sums(const doubles part[PARTS], int width, double *sums)
{
    if (width == 1)
        sums[0] += total(part);
    for (int k = 0; width > 1 && k < NC_LANES; k++)
        sums[k] += part[k / SPAN][k % SPAN];
}

NC_INLINE void next_lines(cursor *c, int64_t slices)
{
    c->diagonal += slices * NC_LANES;
    if (c->precision == NC_BYTE)
        c->gain += slices * NC_LANES;
}

NC_INLINE void run_lines(cursor *c, int32_t steps, action kind, const doubles *in, doubles *out,
                         partial_sums *sums)
{
    if (kind == BACKWARD)
        skip(c, steps, -1);
    if (kind == FORWARD)
        scatter_lines(*c, steps, out, sums->energy);
    else
        gather_lines(*c, steps, kind == PRODUCT, in, out, sums);
    if (kind != BACKWARD)
        skip(c, steps, 1);
}

/* One pass over the slices. All but the arrays are constants here, so each case is its own loop. */
NC_INLINE void run_slices(const nc_sell *slices, bool wide_index, nc_precision precision,
                          action kind, int width, const double *in, double *out,
                          partial_sums *total)
{
    const int64_t way = kind == BACKWARD ? -1 : 1;
    const int32_t *steps = slices->steps, *const past = steps + (way < 0 ? 0 : slices->count);
    cursor c = {wide_index,    precision,        slices->index,
                slices->value, slices->diagonal, slices->gain};
    if (way < 0) {
        c.index += (slices->total_steps + slices->count) * index_bytes(c);
        c.value += slices->total_steps * value_bytes(c);
        steps += slices->count;
        next_lines(&c, slices->count);
    }
    partial_sums partial = {0}, *const sums = &partial;
    while (steps != past) {
        if (way < 0)
            next_lines(&c, -1);
        const int32_t count = way < 0 ? *--steps : *steps++;
        if (way > 0)
            prefetch(c.diagonal, AHEAD / 2 * (int64_t)sizeof(double[NC_LANES]));
        if (precision == NC_BYTE)
            prefetch(c.gain, way * AHEAD / 2 * (int64_t)sizeof(float[NC_LANES]));
        if (width > 1)
            run_lines(&c, count, kind, (const doubles *)in, (doubles *)out, sums);
        else if (kind == FORWARD)
            scatter_slice(&c, count, out, sums->energy);
        else if (kind == BACKWARD)
            gather_slice(&c, count, out);
        else
            multiply_slice(&c, count, in, out, sums);
        if (way > 0)
            next_lines(&c, 1);
    }
    *total = partial;
}

NC_INLINE void sweep_at(const nc_sell *s, nc_precision precision, action kind, int width,
                        const double *in, double *out, partial_sums *sums)
{
    if (s->wide_index)
        run_slices(s, true, precision, kind, width, in, out, sums);
    else
        run_slices(s, false, precision, kind, width, in, out, sums);
}

NC_INLINE void sweep(const nc_sell *s, action kind, int width, const double *in, double *out,
                     partial_sums *sums)
{
    if (s->count == 0)
        *sums = (partial_sums){0};
    else if (s->precision == NC_BYTE && kind != PRODUCT)
        sweep_at(s, NC_BYTE, kind, width, in, out, sums);
    else if (s->precision == NC_FLOAT)
        sweep_at(s, NC_FLOAT, kind, width, in, out, sums);
    else
        sweep_at(s, NC_DOUBLE, kind, width, in, out, sums);
}

/* Copy the first `rows` of a panel's unknowns into `work`, or back. */
NC_INLINE void move_rows(const nc_panel *p, int32_t rows, int64_t width, bool back,
                         double *restrict y, double *restrict work)
{
    for (int64_t i = 0; i < rows; i++)
        for (int64_t c = 0; c < width; c++)
            if (back)
                y[p->index[i] * width + c] = work[i * width + c];
            else
                work[i * width + c] = y[p->index[i] * width + c];
}

/* A panel's columns are taken so many at a time, which saves passes over `work`. */
enum { GROUP = 4 };

NC_INLINE double entry_of(const nc_panel *p, nc_precision precision, int64_t i, int64_t j)
{
    return precision == NC_FLOAT ? ((const float *)p->value)[j * p->rows + i]
                                 : ((const double *)p->value)[j * p->rows + i];
}

NC_INLINE void forward_columns(const nc_panel *p, nc_precision precision, int64_t first, int count,
                               int64_t width, double *restrict work, double *restrict rz)
{
    double source[GROUP][NC_BATCH];
    for (int j = 0; j < count; j++)
        for (int64_t c = 0; c < width; c++) {
            double sum = work[(first + j) * width + c];
            for (int k = 0; k < j; k++)
                sum -= entry_of(p, precision, first + j, first + k) * source[k][c];
            source[j][c] = work[(first + j) * width + c] =
                sum / entry_of(p, precision, first + j, first + j);
            rz[c] += nc_square(source[j][c]);
        }
    for (int64_t i = first + count; i < p->rows; i++)
        for (int64_t c = 0; c < width; c++)
            for (int j = 0; j < count; j++)
                work[i * width + c] -= entry_of(p, precision, i, first + j) * source[j][c];
}

NC_INLINE void backward_columns(const nc_panel *p, nc_precision precision, int64_t first, int count,
                                int64_t width, double *restrict work)
{
    double sum[GROUP][NC_BATCH] = {0};
    for (int64_t i = first + count; i < p->rows; i++)
        for (int j = 0; j < count; j++)
            for (int64_t c = 0; c < width; c++)
                sum[j][c] += entry_of(p, precision, i, first + j) * work[i * width + c];
    for (int j = count - 1; j >= 0; j--)
        for (int64_t c = 0; c < width; c++) {
            double *x = &work[(first + j) * width + c];
            *x = (*x - sum[j][c]) / entry_of(p, precision, first + j, first + j);
            for (int k = 0; k < j; k++)
                sum[k][c] += entry_of(p, precision, first + j, first + k) * *x;
        }
}

NC_INLINE void sweep_panel(const nc_panel *p, nc_precision precision, action kind, int64_t width,
                           double *y, double *restrict work, double *restrict rz)
{
    const int64_t grouped = p->columns / GROUP * (int64_t)GROUP;
    move_rows(p, p->rows, width, false, y, work);
    if (kind == FORWARD) {
        for (int64_t j = 0; j < grouped; j += GROUP)
            forward_columns(p, precision, j, GROUP, width, work, rz);
        for (int64_t j = grouped; j < p->columns; j++)
            forward_columns(p, precision, j, 1, width, work, rz);
    } else {
        for (int64_t j = p->columns - 1; j >= grouped; j--)
            backward_columns(p, precision, j, 1, width, work);
        for (int64_t j = grouped - GROUP; j >= 0; j -= GROUP)
            backward_columns(p, precision, j, GROUP, width, work);
    }
    move_rows(p, kind == FORWARD ? p->rows : p->columns, width, true, y, work);
}

NC_INLINE void sweep_panels(const nc_panels *l, action kind, int width, double *y, double *work,
                            double *rz)
{
    for (int32_t k = 0; k < l->count; k++) {
        const nc_panel p = nc_panel_at(l, kind == FORWARD ? k : l->count - 1 - k);
        if (width == 1 && p.precision == NC_FLOAT)
            sweep_panel(&p, NC_FLOAT, kind, 1, y, work, rz);
        else if (width == 1)
            sweep_panel(&p, NC_DOUBLE, kind, 1, y, work, rz);
        else if (p.precision == NC_FLOAT)
            sweep_panel(&p, NC_FLOAT, kind, NC_BATCH, y, work, rz);
        else
            sweep_panel(&p, NC_DOUBLE, kind, NC_BATCH, y, work, rz);
    }
}

static void forward_sparse(const nc_sell *l, int width, double *y, double *rz)
{
    partial_sums sums;
    if (width == 1)
        sweep(l, FORWARD, 1, y, y, &sums);
    else
        sweep(l, FORWARD, NC_BATCH, y, y, &sums);
    add_sums(sums.energy, width, rz);
}

static void forward_dense(const nc_panels *l, int width, double *y, double *work, double *rz)
{
    sweep_panels(l, FORWARD, width, y, work, rz);
}

/* A vector that fits in the cache gets there much faster in order than as a sweep asks for it. */
NC_INLINE void warm(const double *vector, int64_t length)
{
    for (int64_t k = 0; k < length && length <= NC_LANES * (int64_t)UINT16_MAX; k += NC_LANES)
        (void)*(const volatile double *)(vector + k);
}

static void backward_sparse(const nc_sell *l, int32_t n, int width, double *y)
{
    if (l->count > 0)
        warm(y, (int64_t)n * width);
    if (width == 1)
        sweep(l, BACKWARD, 1, y, y, &(partial_sums){0});
    else
        sweep(l, BACKWARD, NC_BATCH, y, y, &(partial_sums){0});
}

static void backward_dense(const nc_panels *l, int width, double *y, double *work)
{
    sweep_panels(l, BACKWARD, width, y, work, NULL);
}

static void multiply(const nc_sell *a, int width, const double *p, double *q, nc_forms *forms)
{
    partial_sums partial;
    if (width == 1)
        sweep(a, PRODUCT, 1, p, q, &partial);
    else
        sweep(a, PRODUCT, NC_BATCH, p, q, &partial);
    add_sums(partial.energy, width, forms->pap);
    add_sums(partial.pdp, width, forms->pdp);
    add_sums(partial.pp, width, forms->pp);
}

/* ---- Vector updates ----
 *
 * They take a vector's entries a run at a time, whatever its width. Entry k of a run belongs to
 * right-hand side k % width and has a sum of its own, so that no addition waits for the last. */

enum { RUN = 4 * NC_BATCH };

typedef enum operation { AXPY, XPAY, SCALE, SQUARE } operation;

/* On `count` entries, where `a` has a coefficient for each. */
NC_INLINE void update_run(operation what, int64_t count, const double *restrict a, const double *x,
                          double *y, double *restrict sum)
{
    NC_INDEPENDENT
    for (int64_t k = 0; k < count; k++) {
        const double xk = x[k];
        if (what == AXPY)
            sum[k] += nc_square(y[k] += a[k] * xk);
        else if (what == XPAY)
            y[k] = xk + a[k] * y[k];
        else if (what == SCALE)
            sum[k] += xk * (y[k] = a[k] * xk);
        else
            sum[k] += xk * xk;
    }
}

/* `a` has a value for each right-hand side or, to scale, for each row. */
NC_INLINE void update_at(operation what, int64_t n, int64_t width, const double *a, const double *x,
                         double *y, double *total)
{
    double coefficient[RUN] = {0}, sum[RUN] = {0};
    for (int k = 0; (what == AXPY || what == XPAY) && k < RUN; k++)
        coefficient[k] = a[k % width];
    for (int64_t first = 0; first < n * width; first += RUN) {
        const int64_t left = n * width - first;
        const double *of_run = what == SCALE && width == 1 ? a + first : coefficient;
        for (int k = 0; what == SCALE && width > 1 && k < NC_MIN(left, RUN); k++)
            coefficient[k] = a[(first + k) / width];
        if (left >= RUN)
            update_run(what, RUN, of_run, x + first, y + first, sum);
        else
            update_run(what, left, of_run, x + first, y + first, sum);
    }
    for (int k = 0; what != XPAY && k < RUN; k++)
        total[k % width] += sum[k];
}

NC_INLINE void update(operation what, int32_t n, int width, const double *a, const double *x,
                      double *y, double *total)
{
    if (width == 1)
        update_at(what, n, 1, a, x, y, total);
    else
        update_at(what, n, NC_BATCH, a, x, y, total);
}

static void axpy(int32_t n, int width, const double *a, const double *x, double *y, double *yy)
{
    update(AXPY, n, width, a, x, y, yy);
}

static void xpay(int32_t n, int width, const double *x, const double *a, double *y)
{
    update(XPAY, n, width, a, x, y, NULL);
}

static void scale(int32_t n, int width, const double *s, const double *x, double *y, double *xy)
{
    update(SCALE, n, width, s, x, y, xy);
}

static void square(int32_t n, int width, double *y, double *yy)
{
    update(SQUARE, n, width, NULL, y, y, yy);
}

const nc_kernels NC_THIS_BUILD(nc_kernels) = {forward_sparse, forward_dense, backward_sparse,
                                              backward_dense, multiply,      axpy,
                                              xpay,           scale,         square};
