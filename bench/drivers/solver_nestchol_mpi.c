/* nestchol across ranks, through its public interface. */
#include "solver.h"
#include "support.h"

#include <nestchol_mpi.h>
#include <stdlib.h>

static nestchol_mpi *mpi;

static void require(nestchol_status status)
{
    if (status != NESTCHOL_OK)
        die("nestchol: %s: %s", nestchol_status_name(status), nestchol_message());
}

void solver_start(void)
{
    require(nestchol_mpi_create(MPI_COMM_WORLD, &mpi));
}

void solver_set(const char *name, const char *value)
{
    require(nestchol_set(nestchol_mpi_solver(mpi), name, value));
}

double solver_setup(const matrix_rows *a, double tol)
{
    int *offsets = allocate(a->count + 1, sizeof *offsets);
    for (int i = 0; i <= a->count; i++)
        offsets[i] = a->offsets[i] - a->offsets[0];
    nestchol_matrix rows = {.n = a->count,
                            .offsets = offsets,
                            .indices = a->indices + a->offsets[0],
                            .values = a->values + a->offsets[0]};
    require(nestchol_set_number(nestchol_mpi_solver(mpi), "tol", tol));
    require(nestchol_mpi_analyse(mpi, &rows));
    require(nestchol_mpi_factor(mpi));
    free(offsets);
    return nestchol_get_report(nestchol_mpi_solver(mpi))->startup_seconds;
}

void solver_solve(const double *b, double *x)
{
    nestchol_status status = nestchol_mpi_solve(mpi, 1, b, NULL, 0, x);
    if (status >= NESTCHOL_BAD_INPUT) /* short of that there is an x to check */
        require(status);
}

json_t *solver_report(void)
{
    const char *text;
    require(nestchol_mpi_report_json(mpi, 0, &text));
    return json_loads(text, 0, NULL);
}

void solver_stop(void)
{
    nestchol_mpi_destroy(mpi);
}
