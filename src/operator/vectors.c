#include "operator/vectors.h"

#include <string.h>

static void arrange(void *view, nc_layout *layout)
{
    nc_vectors *v = view;
    v->value = NC_ARRAY(layout, double, v->count * v->stride);
}

/* An odd count of cache lines keeps the vectors' like rows in different sets of the cache. */
nestchol_status nc_create_vectors(int32_t unknowns, int width, int count, nc_block *block)
{
    enum { IN_A_LINE = NC_CACHE_LINE / sizeof(double) };
    const int64_t lines = (((int64_t)unknowns + NC_LANES) * width + IN_A_LINE - 1) / IN_A_LINE;
    nc_vectors vectors = {width, count, .stride = (lines | 1) * IN_A_LINE};
    return nc_block_create(block, arrange, &vectors, sizeof vectors);
}

nc_vectors nc_open_vectors(const nc_block *block)
{
    nc_vectors vectors;
    nc_block_open(block, arrange, &vectors, sizeof vectors);
    return vectors;
}

void nc_clear_rows(double *vector, int64_t first, int64_t end, int width)
{
    memset(vector + first * width, 0, (size_t)((end - first) * width) * sizeof *vector);
}

void nc_gather_rows(const nc_summand *summand, const nc_arrays *from, int32_t n, int width,
                    double *y)
{
    const int32_t *original = summand->original;
    for (int64_t first = 0; first < n; first += NC_CACHED_ROWS)
        for (int c = 0; c < width; c++) {
            const double *array = from->at[c];
            const nc_power scale = from->scale[c];
            for (int64_t i = first; i < n && i < first + NC_CACHED_ROWS; i++)
                y[i * width + c] = array ? nc_times(array[original[i]], scale) : 0;
        }
}

void nc_scatter_rows(const nc_summand *summand, const double *y, int width, const nc_arrays *to)
{
    const int32_t *original = summand->original, n = summand->own;
    for (int64_t first = 0; first < n; first += NC_CACHED_ROWS)
        for (int c = 0; c < width; c++) {
            double *const array = to->at[c];
            const nc_power scale = to->scale[c];
            for (int64_t i = first; array && i < n && i < first + NC_CACHED_ROWS; i++)
                array[original[i]] = nc_times(y[i * width + c], scale);
        }
}

/* It is never empty, since that stands for a failure. */
nestchol_status nc_resize_border(nc_block *border, int64_t rows, int width)
{
    return nc_block_resize(border, (size_t)NC_MAX(rows * width, 1) * sizeof(double));
}
