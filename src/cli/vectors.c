#include "cli/vectors.h"

#include "cli/command.h"

nestchol_status nc_shape_as_columns(nestchol_vectors *v, int64_t n)
{
    if (v->n == 1 && v->count == n)
        *v = (nestchol_vectors){n, 1, v->values};
    if (v->n == n && v->count > 0)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT,
                   "it is %lld x %lld, but the matrix needs columns of %lld entries",
                   (long long)v->n, (long long)v->count, (long long)n);
}

nestchol_file *nc_load_vectors(nestchol_solver *solver, const char *path, int64_t n)
{
    nestchol_file *file = NULL;
    nc_require(nestchol_read_vectors(solver, path, &file));
    if (nc_shape_as_columns(&file->vectors, n) != NESTCHOL_OK)
        nc_die(NESTCHOL_BAD_INPUT, "%s: %s", path, nestchol_message());
    return file;
}
