#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "io/formats.h"
#include "io/number.h"
#include "io/sink.h"

/* Whether a_ij is stored, with the very bits of `value`. */
static bool holds(const nc_csr *a, int32_t i, int32_t j, double value)
{
    const size_t length = (size_t)(a->start[i + 1] - a->start[i]);
    const int32_t *found = bsearch(&j, a->index + a->start[i], length, sizeof j, nc_compare_int32);
    return found && a->value[found - a->index] == value &&
           !signbit(a->value[found - a->index]) == !signbit(value);
}

/* Whether one triangle restores the whole matrix, its stored zeros included. */
static bool is_symmetric(const nc_csr *a, int64_t *upper)
{
    int64_t lower = 0;
    for (int32_t i = 0; i < a->n; i++) {
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            const int32_t j = a->index[p];
            if (j > i && !holds(a, j, i, a->value[p]))
                return false;
            lower += j < i;
            *upper += j > i;
        }
    }
    return lower == *upper;
}

static void write_entry(nc_sink *sink, int32_t i, int32_t j, double value)
{
    char *p = nc_print_integer(nc_sink_begin(sink), (uint64_t)i + 1);
    *p++ = ' ';
    p = nc_print_integer(p, (uint64_t)j + 1);
    *p++ = ' ';
    p = nc_print_real(p, value);
    *p++ = '\n';
    nc_sink_end(sink, p);
}

/* A symmetric matrix goes out as its lower triangle, by columns. */
static void write_matrix(nc_sink *sink, const nc_csr *a)
{
    int64_t upper = 0;
    const bool symmetric = is_symmetric(a, &upper);
    fprintf(sink->stream, "%%%%MatrixMarket matrix coordinate real %s\n%d %d %lld\n",
            symmetric ? "symmetric" : "general", a->n, a->n,
            (long long)(a->start[a->n] - (symmetric ? upper : 0)));
    for (int32_t i = 0; i < a->n; i++) {
        for (int64_t p = a->start[i]; p < a->start[i + 1]; p++) {
            if (!symmetric)
                write_entry(sink, i, a->index[p], a->value[p]);
            else if (a->index[p] >= i)
                write_entry(sink, a->index[p], i, a->value[p]);
        }
    }
}

void nc_write_array_header(FILE *stream, int64_t rows, int64_t columns)
{
    fprintf(stream, "%%%%MatrixMarket matrix array real general\n%lld %lld\n", (long long)rows,
            (long long)columns);
}

void nc_write_array_values(FILE *stream, const double *values, int64_t count)
{
    nc_sink sink = {.stream = stream};
    for (int64_t k = 0; k < count; k++) {
        char *p = nc_print_real(nc_sink_begin(&sink), values[k]);
        *p++ = '\n';
        nc_sink_end(&sink, p);
    }
    nc_sink_flush(&sink);
}

nestchol_status nc_write_matrix_market(FILE *stream, void *output)
{
    const nc_output *contents = output;
    const nestchol_vectors *vectors = contents->vectors;
    if (contents->matrix) {
        nc_sink sink = {.stream = stream};
        write_matrix(&sink, contents->matrix);
        nc_sink_flush(&sink);
    } else {
        nc_write_array_header(stream, vectors->n, vectors->count);
        nc_write_array_values(stream, vectors->values, vectors->n * vectors->count);
    }
    return NESTCHOL_OK;
}
