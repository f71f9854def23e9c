/* What the caller knows beyond the matrix: a partition, or vectors near the null space. */
#include <math.h>

#include "api/call.h"
#include "solver/state.h"

enum { MOST_NULL_VECTORS = 8 };

/* Replace a hint by n x count zeros, or by nothing if `size` is 0. */
static nestchol_status renew(nc_hint *hint, int64_t n, int64_t count, size_t size)
{
    nc_hint fresh = {.n = n, .count = count};
    fresh.data = size ? nc_allocate_zeros(&fresh.arena, n * count, size) : NULL;
    if (size && !fresh.data) {
        nc_arena_free(&fresh.arena);
        return NESTCHOL_OUT_OF_MEMORY;
    }
    nc_arena_free(&hint->arena);
    *hint = fresh;
    return NESTCHOL_OK;
}

static nestchol_status check_length(const char *what, int64_t n)
{
    if (n >= 0 && n <= NC_MOST_UNKNOWNS)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_BAD_INPUT, "the length of %s is %lld, outside 0 to %d", what,
                   (long long)n, NC_MOST_UNKNOWNS);
}

static nestchol_status check_finite(const char *what, int64_t n, int64_t count,
                                    const double *values)
{
    NC_TRY(check_length(what, n));
    for (int64_t k = 0; k < n * count; k++)
        if (!isfinite(values[k]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %lld in column %lld of %s is %g",
                           (long long)(k % n), (long long)(k / n), what, values[k]);
    return NESTCHOL_OK;
}

nestchol_status nestchol_set_partition(nestchol_solver *solver, int64_t n, const int32_t *part)
{
    NC_TRY(nc_check_solver(solver));
    if (!part)
        return renew(&solver->partition, 0, 0, 0);
    NC_TRY(check_length("the partition", n));
    for (int64_t i = 0; i < n; i++)
        if (part[i] < 0)
            return NC_FAIL(NESTCHOL_BAD_INPUT,
                           "entry %lld of the partition is %d, which is negative", (long long)i,
                           part[i]);
    NC_TRY(renew(&solver->partition, n, 1, sizeof *part));
    for (int64_t i = 0; i < n; i++)
        ((int32_t *)solver->partition.data)[i] = part[i];
    return NESTCHOL_OK;
}

nestchol_status nestchol_set_near_null_space(nestchol_solver *solver, int64_t n, int64_t count,
                                             const double *vectors)
{
    NC_TRY(nc_check_solver(solver));
    if (!vectors || count == 0)
        return renew(&solver->near_null_space, 0, 0, 0);
    if (count < 0 || count > MOST_NULL_VECTORS)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the near null space has %lld vectors, outside 0 to %d",
                       (long long)count, MOST_NULL_VECTORS);
    NC_TRY(check_finite("the near null space", n, count, vectors));
    NC_TRY(renew(&solver->near_null_space, n, count, sizeof *vectors));
    for (int64_t k = 0; k < n * count; k++)
        ((double *)solver->near_null_space.data)[k] = vectors[k];
    return NESTCHOL_OK;
}

/* A translation along each axis, and a rotation in each plane of two axes. */
nestchol_status nestchol_set_coordinates(nestchol_solver *solver, int64_t vertices,
                                         int64_t dimensions, const double *coordinates)
{
    NC_TRY(nc_check_solver(solver));
    if (!coordinates)
        return renew(&solver->near_null_space, 0, 0, 0);
    if (dimensions != 2 && dimensions != 3)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the coordinates have %lld dimensions, not 2 or 3",
                       (long long)dimensions);
    NC_TRY(check_finite("the coordinates", vertices, dimensions, coordinates));
    const int64_t n = vertices * dimensions;
    NC_TRY(renew(&solver->near_null_space, n, dimensions * (dimensions + 1) / 2, sizeof(double)));
    double *mode = solver->near_null_space.data;
    for (int64_t a = 0; a < dimensions; a++, mode += n)
        for (int64_t v = 0; v < vertices; v++)
            mode[v * dimensions + a] = 1;
    for (int64_t a = 0; a < dimensions; a++)
        for (int64_t b = a + 1; b < dimensions; b++, mode += n)
            for (int64_t v = 0; v < vertices; v++) {
                mode[v * dimensions + a] =
                    coordinates[b * vertices] - coordinates[b * vertices + v];
                mode[v * dimensions + b] =
                    coordinates[a * vertices + v] - coordinates[a * vertices];
            }
    return NESTCHOL_OK;
}
