/* MUMPS, on the ranks of the team. Each gives its own rows, and the first takes b and x whole. */
#include "solver.h"
#include "support.h"
#include "team.h"

#include <dmumps_c.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { START = -1, STOP = -2, FACTOR = 2, SOLVE = 3, ANALYSE_AND_FACTOR = 4 };
enum { PRINTING = 4, ORDERING = 7, DISTRIBUTION = 18, ENTRIES = 29 }; /* as the manual counts */

static DMUMPS_STRUC_C mumps = {.sym = 1, .par = 1};
static matrix_rows upper;

static void call(int job)
{
    mumps.job = job;
    dmumps_c(&mumps);
    if (mumps.infog[0] < 0)
        die("MUMPS: error %d, %d in job %d", mumps.infog[0], mumps.infog[1], job);
}

void solver_start(void)
{
    mumps.comm_fortran = MPI_Comm_c2f(MPI_COMM_WORLD);
    call(START);
    memset(mumps.icntl, 0, PRINTING * sizeof *mumps.icntl);
}

void solver_set(const char *name, const char *value)
{
    if (strcmp(name, "ordering") != 0)
        die("MUMPS has no option %s", name);
    mumps.icntl[ORDERING - 1] = (int)to_number(value);
}

double solver_setup(const matrix_rows *a, double tol)
{
    (void)tol;
    upper = upper_triangle(a);
    const int entries = upper.offsets[upper.count];
    int *rows = allocate(entries, sizeof *rows);
    for (int i = 0; i < upper.count; i++)
        for (int p = upper.offsets[i]; p < upper.offsets[i + 1]; p++) {
            rows[p] = upper.first + i + 1;
            upper.indices[p]++;
        }
    mumps.n = a->n;
    mumps.icntl[DISTRIBUTION - 1] = team_size() > 1 ? 3 : 0;
    mumps.nnz = mumps.nnz_loc = entries;
    mumps.irn = mumps.irn_loc = rows;
    mumps.jcn = mumps.jcn_loc = upper.indices;
    mumps.a = mumps.a_loc = upper.values;
    call(ANALYSE_AND_FACTOR);
    return 0;
}

void solver_refactor(const matrix_rows *a)
{
    (void)a;
    call(FACTOR);
}

void solver_solve(const double *b, double *x)
{
    double *whole = mumps.rhs = allocate(upper.n, sizeof *whole);
    memcpy(whole + upper.first, b, upper.count * sizeof *b);
    team_sum(whole, upper.n);
    call(SOLVE);
    MPI_Bcast(whole, upper.n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    memcpy(x, whole + upper.first, upper.count * sizeof *x);
    free(whole);
}

json_t *solver_report(void)
{
    const double stored = mumps.infog[ENTRIES - 1];
    double entries = upper.offsets[upper.count];
    team_sum(&entries, 1);
    return json_pack("{si sf}", "iterations", 0, "fill",
                     (stored < 0 ? -1e6 * stored : stored) / entries);
}

void solver_stop(void)
{
    free(mumps.irn_loc);
    call(STOP);
    free_rows(&upper);
}
