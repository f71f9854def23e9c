/* CHOLMOD, which chooses its own ordering, and between its simplicial and supernodal forms. */
#include "solver.h"
#include "support.h"

#include <string.h>
#include <suitesparse/cholmod.h>

static cholmod_common common;
static cholmod_factor *factor;

static void require_no_error(const char *step)
{
    if (common.status != CHOLMOD_OK)
        die("CHOLMOD: status %d in the %s", common.status, step);
}

void solver_start(void)
{
    cholmod_start(&common);
    common.print = 0;
}

void solver_set(const char *name, const char *value)
{
    die("CHOLMOD takes no options, but was given %s=%s", name, value);
}

/* The rows of a symmetric matrix are its columns, so CHOLMOD reads them in place. */
static cholmod_sparse view_of(const matrix_rows *a)
{
    return (cholmod_sparse){.nrow = a->n,
                            .ncol = a->n,
                            .nzmax = a->offsets[a->n],
                            .p = a->offsets,
                            .i = a->indices,
                            .x = a->values,
                            .stype = 1,
                            .itype = CHOLMOD_INT,
                            .xtype = CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE,
                            .packed = 1};
}

void solver_refactor(const matrix_rows *a)
{
    cholmod_sparse upper = view_of(a);
    cholmod_factorize(&upper, factor, &common);
    require_no_error("factorization");
}

double solver_setup(const matrix_rows *a, double tol)
{
    (void)tol;
    cholmod_sparse upper = view_of(a);
    factor = cholmod_analyze(&upper, &common);
    require_no_error("analysis");
    solver_refactor(a);
    return 0;
}

void solver_solve(const double *b, double *x)
{
    size_t n = factor->n;
    cholmod_dense column = {.nrow = n,
                            .ncol = 1,
                            .nzmax = n,
                            .d = n,
                            .x = (double *)b,
                            .xtype = CHOLMOD_REAL,
                            .dtype = CHOLMOD_DOUBLE};
    cholmod_dense *solution = cholmod_solve(CHOLMOD_A, factor, &column, &common);
    require_no_error("solve");
    memcpy(x, solution->x, n * sizeof *x);
    cholmod_free_dense(&solution, &common);
}

json_t *solver_report(void)
{
    return json_pack("{si sf}", "iterations", 0, "fill", common.lnz / common.anz);
}

void solver_stop(void)
{
    cholmod_free_factor(&factor, &common);
    cholmod_finish(&common);
}
