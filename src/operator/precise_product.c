/* The compiler must have no freedom to reorder or fuse the operations here. */
#include "operator/precise_product.h"

#include "operator/slice_kernels.h"

/* a x - fl(a x), which is itself a double. */
NC_INLINE doubles product_error(doubles a, doubles x, doubles product)
{
#if defined(__FMA__) || !defined(__x86_64__)
    doubles error = {0};
    for (int lane = 0; lane < SPAN; lane++)
        error[lane] = __builtin_fma(a[lane], x[lane], -product[lane]);
    return error;
#else /* Dekker's product, from halves whose products are exact or all but */
    const uint64_t half = -(UINT64_C(1) << 27);
    const doubles a1 = (doubles)((words)a & half), a2 = a - a1;
    const doubles x1 = (doubles)((words)x & half), x2 = x - x1;
    return a1 * x1 - product + a1 * x2 + a2 * x1 + a2 * x2;
#endif
}

/* A register's worth of rows. */
typedef struct row_sums {
    doubles high, low, size;
} row_sums;

NC_INLINE void add_product(row_sums *row, doubles a, doubles x)
{
    const doubles product = a * x;
    row->low += product_error(a, x, product);
    NC_ADD_EXACTLY(row->high, row->low, product);
    row->size += (doubles)((words)product & INT64_MAX);
}

/* One slice times one vector, whose entries lie `width` apart. */
NC_INLINE void multiply_lines(cursor c, int32_t steps, int64_t width, const double *x, double *q,
                              double *y, double *p)
{
    const cursor pivots = c;
    row_sums rows[PARTS] = {0};
    for (int h = 0; h < PARTS; h++)
        add_product(&rows[h], ((const doubles *)c.diagonal)[h], gather(c, h, x, width));
    c.index += index_bytes(c);
    for (int32_t left = abs(steps); left > 0; left--, step(&c, 1))
        for (int h = 0; h < PARTS; h++)
            add_product(&rows[h], values_at(c, h), gather(c, h, x, width));
    for (int h = 0; h < PARTS; h++)
        for (int k = 0; k < SPAN; k++) {
            const int64_t i = index_at(pivots, h * SPAN + k) * width;
            q[i] = rows[h].high[k];
            y[i] = rows[h].low[k];
            p[i] = rows[h].size[k];
        }
    /* The other lanes of a lone line have just stored their parts of it at spare indices. */
    const int64_t i = index_at(pivots, 0) * width;
    for (int lane = 1; steps < 0 && lane < NC_LANES; lane++) {
        const int64_t spare = index_at(pivots, lane) * width;
        NC_ADD_EXACTLY(q[i], y[i], q[spare]);
        y[i] += y[spare];
        p[i] += p[spare];
    }
}

NC_INLINE void multiply_slices(const nc_sell *a, bool wide_index, nc_precision precision, int width,
                               int count, const double *x, double *q, double *y, double *p)
{
    cursor c = {wide_index, precision, a->index, a->value, a->diagonal, NULL};
    for (int64_t s = 0; s < a->count; skip(&c, a->steps[s++], 1), c.diagonal += NC_LANES) {
        if (width == 1)
            multiply_lines(c, a->steps[s], 1, x, q, y, p);
        for (int k = 0; width > 1 && k < count; k++)
            multiply_lines(c, a->steps[s], NC_BATCH, x + k, q + k, y + k, p + k);
    }
}

void NC_THIS_BUILD(nc_multiply_precisely)(const nc_sell *a, int width, int count, const double *x,
                                          double *q, double *y, double *p)
{
    if (a->wide_index && a->precision == NC_FLOAT)
        multiply_slices(a, true, NC_FLOAT, width, count, x, q, y, p);
    else if (a->wide_index)
        multiply_slices(a, true, NC_DOUBLE, width, count, x, q, y, p);
    else if (a->precision == NC_FLOAT)
        multiply_slices(a, false, NC_FLOAT, width, count, x, q, y, p);
    else
        multiply_slices(a, false, NC_DOUBLE, width, count, x, q, y, p);
}
