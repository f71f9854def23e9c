/* The public writer. */
#include <math.h>

#include "io/formats.h"
#include "io/output.h"
#include "sparse/import.h"

nestchol_status nc_check_output_vectors(const nestchol_vectors *vectors, const nestchol_matrix *a)
{
    const long long n = vectors->n, count = vectors->count;
    if (n < 0 || count < 0 || n > NC_MOST_UNKNOWNS || count > NC_MOST_UNKNOWNS)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there cannot be %lld vectors of %lld entries", count,
                       n);
    if (a && n != a->n)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "the vectors have %lld entries, but the matrix %lld rows", n,
                       (long long)a->n);
    if (n * count > 0 && !vectors->values)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the vectors' values are NULL");
    for (long long k = 0; k < n * count; k++)
        if (!isfinite(vectors->values[k]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %lld of vector %lld is %g", k % n, k / n,
                           vectors->values[k]);
    return NESTCHOL_OK;
}

nestchol_status nestchol_write_file(const char *path, nestchol_format format,
                                    const nestchol_matrix *a, const nestchol_vectors *vectors)
{
    const bool text = format == NESTCHOL_MATRIX_MARKET;
    if (a && vectors && vectors->count == 0)
        vectors = NULL; /* as from a file that has none */
    if (!path || (!a && !vectors))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is NULL",
                       path ? "all there is to write" : "the path");
    if (!text && format != NESTCHOL_PETSC_BINARY)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "format is %d, which names no format", (int)format);
    if (text && a && vectors)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "a Matrix Market file holds a matrix or vectors, not both");
    if (vectors)
        NC_TRY(nc_check_output_vectors(vectors, a));
    nc_arena arena = {0};
    nc_csr matrix;
    nc_output output = {a ? &matrix : NULL, vectors};
    nestchol_status status = a ? nc_import(&nc_serial, a, &arena, &matrix) : NESTCHOL_OK;
    if (status == NESTCHOL_OK)
        status =
            nc_write_whole(path, text ? nc_write_matrix_market : nc_write_petsc_binary, &output);
    nc_arena_free(&arena);
    return status;
}
