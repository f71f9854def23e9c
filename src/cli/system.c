#include "cli/system.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cli/engine.h"
#include "cli/progress.h"
#include "cli/vectors.h"
#include "io/numbering.h"

static void load_partition(nestchol_solver *solver, const char *path, int64_t n)
{
    nestchol_file *file = nc_load_vectors(solver, path, n);
    if (file->vectors.count != 1)
        nc_die(NESTCHOL_BAD_INPUT, "%s has %lld columns, but a partition has one", path,
               (long long)file->vectors.count);
    for (int64_t i = 0; i < n; i++) {
        const double value = file->vectors.values[i];
        if (value < 0 || value > INT32_MAX || value != floor(value))
            nc_die(NESTCHOL_BAD_INPUT, "%s: entry %lld is %g, but parts are numbered 0, 1, 2...",
                   path, (long long)i + nc_first_row_of(file), value);
    }
    int32_t *part = nc_new_array(n, sizeof *part);
    for (int64_t i = 0; i < n; i++)
        part[i] = (int32_t)file->vectors.values[i];
    nc_require(nestchol_set_partition(solver, n, part));
    free(part);
    nestchol_free_file(file);
}

static void load_near_null_space(nestchol_solver *solver, const char *path, int64_t n)
{
    nestchol_file *file = nc_load_vectors(solver, path, n);
    nc_require(nestchol_set_near_null_space(solver, n, file->vectors.count, file->vectors.values));
    nestchol_free_file(file);
}

static void load_coordinates(nestchol_solver *solver, const char *path, int64_t n)
{
    nestchol_file *file = NULL;
    nc_require(nestchol_read_vectors(solver, path, &file));
    const nestchol_vectors *v = &file->vectors;
    if (v->n * v->count != n)
        nc_die(
            NESTCHOL_BAD_INPUT,
            "%s has %lld vertices in %lld dimensions, which does not make the matrix's %lld rows",
            path, (long long)v->n, (long long)v->count, (long long)n);
    nc_require(nestchol_set_coordinates(solver, v->n, v->count, v->values));
    nestchol_free_file(file);
}

static double *sum_rows(const nestchol_matrix *a)
{
    const int64_t *start = a->offsets;
    double *sums = nc_new_array(a->n, sizeof *sums);
    for (int64_t i = 0; i < a->n; i++)
        for (int64_t p = start[i]; p < start[i + 1]; p++)
            sums[i] += a->values[p];
    return sums;
}

static void load_sides(nestchol_solver *solver, const nc_system_files *files,
                       nc_loaded_system *system)
{
    const int64_t n = system->a->n;
    if (files->rhs)
        system->rhs_file = nc_engine.load_vectors(solver, files->rhs, n);
    system->b = (files->rhs ? system->rhs_file : system->matrix_file)->vectors;
    if (system->b.count == 0) {
        system->row_sums = sum_rows(system->a);
        system->b = (nestchol_vectors){n, 1, system->row_sums};
    }
    if (!files->guess)
        return;
    system->guess_file = nc_engine.load_vectors(solver, files->guess, n);
    system->guess = system->guess_file->vectors.values;
    if (system->guess_file->vectors.count != system->b.count)
        nc_die(NESTCHOL_BAD_INPUT, "%s has %lld columns, but the right-hand side has %lld",
               files->guess, (long long)system->guess_file->vectors.count,
               (long long)system->b.count);
}

void nc_check_row_sums(const nc_loaded_system *system)
{
    for (int64_t i = 0; system->row_sums && i < system->b.n; i++)
        if (!isfinite(system->row_sums[i]))
            nc_die(NESTCHOL_BAD_INPUT, "the default b = A*1 overflows: give --rhs");
}

nc_loaded_system nc_load_system(nestchol_solver *solver, const nc_system_files *files)
{
    if (files->coordinates && files->near_null_space)
        nc_die(NESTCHOL_BAD_INPUT, "give --coordinates or --near-null-space, not both");
    nc_progress("reading");
    const double start = nc_seconds() - nestchol_get_report(solver)->startup_seconds;
    nc_loaded_system system = {0};
    nc_require(nc_engine.read_matrix(solver, files->matrix, &system.matrix_file));
    system.a = &system.matrix_file->matrix;
    load_sides(solver, files, &system);
    if (files->partition)
        load_partition(solver, files->partition, system.a->n);
    if (files->near_null_space)
        load_near_null_space(solver, files->near_null_space, system.a->n);
    if (files->coordinates)
        load_coordinates(solver, files->coordinates, system.a->n);
    system.read_seconds = nc_seconds() - nestchol_get_report(solver)->startup_seconds - start;
    return system;
}

void nc_free_system(nc_loaded_system *system)
{
    nestchol_free_file(system->matrix_file);
    nestchol_free_file(system->rhs_file);
    nestchol_free_file(system->guess_file);
    free(system->row_sums);
}
