/* nestchol, through its public interface. It finds the block size by itself. */
#include "solver.h"
#include "support.h"

#include <nestchol.h>

static nestchol_solver *solver;

static void require(nestchol_status status)
{
    if (status != NESTCHOL_OK)
        die("nestchol: %s: %s", nestchol_status_name(status), nestchol_message());
}

void solver_start(void)
{
    require(nestchol_create(&solver));
}

void solver_set(const char *name, const char *value)
{
    require(nestchol_set(solver, name, value));
}

static nestchol_matrix view_of(const matrix_rows *a)
{
    return (nestchol_matrix){a->n, a->offsets, a->indices, .values = a->values};
}

void solver_refactor(const matrix_rows *a)
{
    const nestchol_matrix matrix = view_of(a);
    require(nestchol_update(solver, &matrix, NESTCHOL_REFACTOR));
}

double solver_setup(const matrix_rows *a, double tol)
{
    const nestchol_matrix matrix = view_of(a);
    double earlier_startup = nestchol_get_report(solver)->startup_seconds;
    if (tol > 0)
        require(nestchol_set_number(solver, "tol", tol));
    if (a->coordinates)
        require(nestchol_set_coordinates(solver, a->n / 3, 3, a->coordinates));
    require(nestchol_analyse(solver, &matrix));
    require(nestchol_factor(solver));
    return nestchol_get_report(solver)->startup_seconds - earlier_startup;
}

void solver_solve(const double *b, double *x)
{
    nestchol_status status = nestchol_solve(solver, 1, b, NULL, 0, x);
    if (status >= NESTCHOL_BAD_INPUT) /* short of that there is an x to check */
        require(status);
}

json_t *solver_report(void)
{
    const nestchol_report *r = nestchol_get_report(solver);
    const char *status = r->status == NESTCHOL_OK ? "converged" : nestchol_status_name(r->status);
    return json_pack("{ss ss sI sI sI sI sf sf sf}", "status", status, "method", r->method,
                     "iterations", (json_int_t)r->iterations, "levels", (json_int_t)r->levels,
                     "leaves", (json_int_t)r->leaves, "workers", (json_int_t)r->workers, "fill",
                     r->fill, "analyse", r->analyse_seconds, "factor", r->factor_seconds);
}

void solver_stop(void)
{
    nestchol_destroy(solver);
}
