/* Writes for PETSc's usual build, with 32-bit integers and doubles. A matrix with too many entries
 * for that gets 64-bit integers. */
#include <endian.h>
#include <string.h>

#include "io/formats.h"
#include "io/petsc.h"
#include "io/sink.h"

typedef struct encoder {
    size_t integer_bytes;
    nc_sink sink;
} encoder;

/* The low `size` bytes. */
static void put_bits(encoder *out, uint64_t bits, size_t size)
{
    bits = htobe64(bits << (64 - 8 * size));
    nc_sink_end(&out->sink, (char *)memcpy(nc_sink_begin(&out->sink), &bits, sizeof bits) + size);
}

static void put_integer(encoder *out, int64_t integer)
{
    put_bits(out, (uint64_t)integer, out->integer_bytes);
}

static void put_values(encoder *out, const double *values, int64_t first, int64_t count,
                       int64_t stride)
{
    for (int64_t k = 0; k < count; k++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[first + k * stride], sizeof bits);
        put_bits(out, bits, sizeof bits);
    }
}

static void put_matrix_header(encoder *out, int64_t rows, int64_t columns, int64_t entries)
{
    put_integer(out, NC_PETSC_MATRIX);
    put_integer(out, rows);
    put_integer(out, columns);
    put_integer(out, entries);
}

static void put_sparse(encoder *out, const nc_csr *a)
{
    put_matrix_header(out, a->n, a->n, a->start[a->n]);
    for (int32_t i = 0; i < a->n; i++)
        put_integer(out, a->start[i + 1] - a->start[i]);
    for (int64_t p = 0; p < a->start[a->n]; p++)
        put_integer(out, a->index[p]);
    put_values(out, a->value, 0, a->start[a->n], 1);
}

static void put_dense(encoder *out, const nestchol_vectors *vectors)
{
    put_matrix_header(out, vectors->n, vectors->count, NC_PETSC_DENSE);
    for (int64_t i = 0; i < vectors->n; i++)
        put_values(out, vectors->values, i, vectors->count, vectors->n);
}

static void put_vectors(encoder *out, const nestchol_vectors *vectors)
{
    for (int64_t j = 0; j < vectors->count; j++) {
        put_integer(out, NC_PETSC_VECTOR);
        put_integer(out, vectors->n);
        put_values(out, vectors->values, j * vectors->n, vectors->n, 1);
    }
}

nestchol_status nc_write_petsc_binary(FILE *stream, void *output)
{
    const nc_csr *a = ((const nc_output *)output)->matrix;
    const nestchol_vectors *vectors = ((const nc_output *)output)->vectors;
    encoder out = {a && a->start[a->n] > INT32_MAX ? 8 : 4, {.stream = stream}};
    if (a)
        put_sparse(&out, a);
    /* A second vector after a matrix would be taken for a guess. */
    if (vectors && (vectors->count == 0 || (a && vectors->count > 1)))
        put_dense(&out, vectors);
    else if (vectors)
        put_vectors(&out, vectors);
    nc_sink_flush(&out.sink);
    return NESTCHOL_OK;
}
