#include "solve/kernels.h"

#include "solve/slice_kernels.h"

typedef enum pass { FORWARD, BACKWARD, PRODUCT } pass;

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

NC_INLINE void run_lines(cursor *c, int32_t steps, pass kind, const doubles *in, doubles *out,
                         doubles first[PARTS], doubles second[PARTS])
{
    if (kind == BACKWARD)
        skip(c, steps, -1);
    if (kind == FORWARD)
        scatter_lines(*c, steps, out, first);
    else
        gather_lines(*c, steps, kind == PRODUCT, in, out, first, second);
    if (kind != BACKWARD)
        skip(c, steps, 1);
}

/* One pass over the slices. All but the arrays are constants here, so each case is its own loop. */
NC_INLINE void run_slices(const nc_slices *slices, bool wide_index, nc_precision precision,
                          pass kind, int width, const double *in, double *out, double *first_sums,
                          double *second_sums)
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
    doubles first[PARTS] = {{0}}, second[PARTS] = {{0}};
    while (steps != past) {
        if (way < 0)
            next_lines(&c, -1);
        const int32_t count = way < 0 ? *--steps : *steps++;
        if (way > 0)
            prefetch(c.diagonal, AHEAD / 2 * (int64_t)sizeof(double[NC_LANES]));
        if (precision == NC_BYTE)
            prefetch(c.gain, way * AHEAD / 2 * (int64_t)sizeof(float[NC_LANES]));
        if (width > 1)
            run_lines(&c, count, kind, (const doubles *)in, (doubles *)out, first, second);
        else if (kind == FORWARD)
            scatter_slice(&c, count, out, first);
        else if (kind == BACKWARD)
            gather_slice(&c, count, out);
        else
            multiply_slice(&c, count, in, out, first, second);
        if (way > 0)
            next_lines(&c, 1);
    }
    if (kind != BACKWARD)
        add_sums(first, width, first_sums);
    if (kind == PRODUCT)
        add_sums(second, width, second_sums);
}

NC_INLINE void sweep_at(const nc_slices *s, nc_precision precision, pass kind, int width,
                        const double *in, double *out, double *first_sums, double *second_sums)
{
    if (s->wide_index)
        run_slices(s, true, precision, kind, width, in, out, first_sums, second_sums);
    else
        run_slices(s, false, precision, kind, width, in, out, first_sums, second_sums);
}

NC_INLINE void sweep(const nc_slices *s, pass kind, int width, const double *in, double *out,
                     double *first_sums, double *second_sums)
{
    if (s->count == 0)
        return;
    if (s->precision == NC_BYTE && kind != PRODUCT)
        sweep_at(s, NC_BYTE, kind, width, in, out, first_sums, second_sums);
    else if (s->precision == NC_FLOAT)
        sweep_at(s, NC_FLOAT, kind, width, in, out, first_sums, second_sums);
    else
        sweep_at(s, NC_DOUBLE, kind, width, in, out, first_sums, second_sums);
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

NC_INLINE void forward_panel(const nc_panel *p, int64_t width, double *y, double *restrict work,
                             double *restrict rz)
{
    const int64_t rows = p->rows;
    move_rows(p, p->rows, width, false, y, work);
    for (int64_t j = 0; j < p->columns; j++) {
        const double *restrict column = p->value + j * rows;
        double source[NC_LANES];
        for (int64_t c = 0; c < width; c++) {
            source[c] = work[j * width + c] /= column[j];
            rz[c] += source[c] * source[c];
        }
        for (int64_t i = j + 1; i < rows; i++)
            for (int64_t c = 0; c < width; c++)
                work[i * width + c] -= column[i] * source[c];
    }
    move_rows(p, p->rows, width, true, y, work);
}

NC_INLINE void backward_panel(const nc_panel *p, int64_t width, double *y, double *restrict work)
{
    const int64_t rows = p->rows;
    move_rows(p, p->rows, width, false, y, work);
    for (int64_t j = p->columns - 1; j >= 0; j--) {
        const double *restrict column = p->value + j * rows;
        double sum[NC_LANES] = {0};
        for (int64_t i = j + 1; i < rows; i++)
            for (int64_t c = 0; c < width; c++)
                sum[c] += column[i] * work[i * width + c];
        for (int64_t c = 0; c < width; c++)
            work[j * width + c] = (work[j * width + c] - sum[c]) / column[j];
    }
    move_rows(p, p->columns, width, true, y, work);
}

NC_INLINE void forward_at(const nc_factor *factor, int width, double *y, double *work, double *rz)
{
    sweep(&factor->columns, FORWARD, width, y, y, rz, NULL);
    for (int32_t k = 0; k < factor->panel_count; k++)
        forward_panel(&factor->panels[k], width, y, work, rz);
}

static void forward(const nc_factor *factor, int width, double *y, double *work, double *rz)
{
    if (width == 1)
        forward_at(factor, 1, y, work, rz);
    else
        forward_at(factor, NC_LANES, y, work, rz);
}

/* A vector that fits in the cache gets there much faster in order than as a sweep asks for it. */
NC_INLINE void warm(const double *vector, int64_t length)
{
    for (int64_t k = 0; k < length && length <= 2 * (int64_t)UINT16_MAX; k += NC_LANES)
        (void)*(const volatile double *)(vector + k);
}

NC_INLINE void backward_at(const nc_factor *factor, int width, double *y, double *work)
{
    if (factor->columns.count > 0)
        warm(y, (int64_t)factor->size * width);
    for (int32_t k = factor->panel_count - 1; k >= 0; k--)
        backward_panel(&factor->panels[k], width, y, work);
    sweep(&factor->columns, BACKWARD, width, y, y, NULL, NULL);
}

static void backward(const nc_factor *factor, int width, double *y, double *work)
{
    if (width == 1)
        backward_at(factor, 1, y, work);
    else
        backward_at(factor, NC_LANES, y, work);
}

static void multiply(const nc_slices *a, int width, const double *p, double *q, nc_curvature *sums)
{
    if (width == 1)
        sweep(a, PRODUCT, 1, p, q, sums->pap, sums->pdp);
    else
        sweep(a, PRODUCT, NC_LANES, p, q, sums->pap, sums->pdp);
}

NC_INLINE void advance_at(int64_t n, int64_t width, const double *restrict alpha,
                          const double *restrict q, const double *restrict inverse_diagonal,
                          const double *restrict scale, bool final, double *restrict r,
                          double *restrict y, nc_sums *sums)
{
    double rr[NC_LANES] = {0}, scaled[NC_LANES] = {0}, rz[NC_LANES] = {0};
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0, k = i * width; c < width; c++, k++) {
            const double residual = r[k] -= alpha[c] * q[k];
            const double jacobi = residual * inverse_diagonal[i];
            y[k] = scale ? residual * scale[i] : residual;
            rr[c] += residual * residual;
            scaled[c] += jacobi * jacobi;
            rz[c] += residual * y[k];
        }
    for (int64_t c = 0; c < width; c++) {
        sums->rr[c] += rr[c];
        sums->scaled[c] += scaled[c];
        sums->rz[c] += final ? rz[c] : 0;
    }
}

static void advance(int32_t n, int width, const double *alpha, const double *q,
                    const double *inverse_diagonal, const double *scale, bool final, double *r,
                    double *y, nc_sums *sums)
{
    if (width == 1)
        advance_at(n, 1, alpha, q, inverse_diagonal, scale, final, r, y, sums);
    else
        advance_at(n, NC_LANES, alpha, q, inverse_diagonal, scale, final, r, y, sums);
}

NC_INLINE void redirect_at(int64_t n, int64_t width, const double *restrict alpha,
                           const double *restrict beta, const double *restrict y,
                           const double *restrict scale, double *restrict x, double *restrict p,
                           double *sums)
{
    double xx[NC_LANES] = {0};
    for (int64_t i = 0; i < n; i++)
        for (int64_t c = 0, k = i * width; c < width; c++, k++) {
            x[k] += alpha[c] * p[k];
            xx[c] += x[k] * x[k];
            p[k] = (scale ? scale[i] * y[k] : y[k]) + beta[c] * p[k];
        }
    for (int64_t c = 0; c < width; c++)
        sums[c] += xx[c];
}

static void redirect(int32_t n, int width, const double *alpha, const double *beta, const double *y,
                     const double *scale, double *x, double *p, double *xx)
{
    if (width == 1)
        redirect_at(n, 1, alpha, beta, y, scale, x, p, xx);
    else
        redirect_at(n, NC_LANES, alpha, beta, y, scale, x, p, xx);
}

const nc_kernels NC_THIS_BUILD(nc_kernels) = {forward, backward, multiply, advance, redirect};
