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
NC_INLINE void run_slices(const nc_slices *slices, bool wide_index, nc_precision precision,
                          pass kind, int width, const double *in, double *out, partial_sums *total)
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

NC_INLINE void sweep_at(const nc_slices *s, nc_precision precision, pass kind, int width,
                        const double *in, double *out, partial_sums *sums)
{
    if (s->wide_index)
        run_slices(s, true, precision, kind, width, in, out, sums);
    else
        run_slices(s, false, precision, kind, width, in, out, sums);
}

NC_INLINE void sweep(const nc_slices *s, pass kind, int width, const double *in, double *out,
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
    partial_sums sums;
    sweep(&factor->columns, FORWARD, width, y, y, &sums);
    add_sums(sums.energy, width, rz);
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
    for (int64_t k = 0; k < length && length <= NC_LANES * (int64_t)UINT16_MAX; k += NC_LANES)
        (void)*(const volatile double *)(vector + k);
}

NC_INLINE void backward_at(const nc_factor *factor, int width, double *y, double *work)
{
    if (factor->columns.count > 0)
        warm(y, (int64_t)factor->size * width);
    for (int32_t k = factor->panel_count - 1; k >= 0; k--)
        backward_panel(&factor->panels[k], width, y, work);
    sweep(&factor->columns, BACKWARD, width, y, y, &(partial_sums){0});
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
    partial_sums partial;
    if (width == 1)
        sweep(a, PRODUCT, 1, p, q, &partial);
    else
        sweep(a, PRODUCT, NC_LANES, p, q, &partial);
    add_sums(partial.energy, width, sums->pap);
    add_sums(partial.pdp, width, sums->pdp);
    add_sums(partial.pp, width, sums->pp);
}

/* The vector updates go through their arrays NC_LANES numbers at a time: so many unknowns, or one
 * unknown's right-hand sides. `count` is less at the end of an array. */

NC_INLINE doubles load(const double *from, int64_t count, int h)
{
    if (count == NC_LANES)
        return ((const doubles *)from)[h];
    doubles part = {0};
    for (int lane = 0; lane < SPAN && h * SPAN + lane < count; lane++)
        part[lane] = from[h * SPAN + lane];
    return part;
}

NC_INLINE void store(double *to, int64_t count, int h, doubles part)
{
    if (count == NC_LANES)
        ((doubles *)to)[h] = part;
    for (int lane = 0; count < NC_LANES && lane < SPAN && h * SPAN + lane < count; lane++)
        to[h * SPAN + lane] = part[lane];
}

/* A number for each unknown, at the entries from k on. */
NC_INLINE doubles by_unknown(const double *from, int width, int64_t k, int64_t count, int h)
{
    if (width == 1)
        return load(from + k, count, h);
    return from[k / NC_LANES] + (doubles){0};
}

/* A number for each right-hand side. */
NC_INLINE doubles by_lane(const double *from, int width, int h)
{
    doubles part = from[0] + (doubles){0};
    if (width > 1)
        memcpy(&part, from + (int64_t)h * SPAN, sizeof part);
    return part;
}

typedef struct advancing {
    const double *alpha, *q, *scale;
    double *r, *y;
    doubles rr[PARTS], rz[PARTS];
} advancing;

NC_INLINE void advance_lanes(advancing *a, int width, int64_t k, int64_t count)
{
    for (int h = 0; h < PARTS; h++) {
        const doubles r =
            load(a->r + k, count, h) - by_lane(a->alpha, width, h) * load(a->q + k, count, h);
        doubles y = r;
        if (a->scale)
            y *= by_unknown(a->scale, width, k, count, h);
        store(a->r + k, count, h, r);
        store(a->y + k, count, h, y);
        a->rr[h] += r * r;
        a->rz[h] += r * y;
    }
}

static void advance(int32_t n, int width, const double *alpha, const double *q, const double *scale,
                    bool final, double *r, double *y, nc_sums *sums)
{
    advancing a = {alpha, q, scale, r, .y = y};
    int64_t k = 0;
    for (; width > 1 && k < (int64_t)n * NC_LANES; k += NC_LANES)
        advance_lanes(&a, NC_LANES, k, NC_LANES);
    for (; k + NC_LANES <= n; k += NC_LANES)
        advance_lanes(&a, 1, k, NC_LANES);
    if (k < n)
        advance_lanes(&a, 1, k, n - k);
    add_sums(a.rr, width, sums->rr);
    if (final)
        add_sums(a.rz, width, sums->rz);
}

typedef struct redirecting {
    const double *alpha, *beta, *y, *scale;
    double *x, *p;
    doubles xx[PARTS];
} redirecting;

NC_INLINE void redirect_lanes(redirecting *a, int width, int64_t k, int64_t count)
{
    for (int h = 0; h < PARTS; h++) {
        const doubles p = load(a->p + k, count, h);
        const doubles x = load(a->x + k, count, h) + by_lane(a->alpha, width, h) * p;
        doubles z = load(a->y + k, count, h);
        if (a->scale)
            z *= by_unknown(a->scale, width, k, count, h);
        store(a->x + k, count, h, x);
        store(a->p + k, count, h, z + by_lane(a->beta, width, h) * p);
        a->xx[h] += x * x;
    }
}

static void redirect(int32_t n, int width, const double *alpha, const double *beta, const double *y,
                     const double *scale, double *x, double *p, double *xx)
{
    redirecting a = {alpha, beta, y, scale, x, .p = p};
    int64_t k = 0;
    for (; width > 1 && k < (int64_t)n * NC_LANES; k += NC_LANES)
        redirect_lanes(&a, NC_LANES, k, NC_LANES);
    for (; k + NC_LANES <= n; k += NC_LANES)
        redirect_lanes(&a, 1, k, NC_LANES);
    if (k < n)
        redirect_lanes(&a, 1, k, n - k);
    add_sums(a.xx, width, xx);
}

const nc_kernels NC_THIS_BUILD(nc_kernels) = {forward, backward, multiply, advance, redirect};
