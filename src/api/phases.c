/* The calls that analyse, factor and solve. */
#include "api/call.h"
#include "base/memory.h"
#include "runtime/life.h"
#include "solver/analysis.h"
#include "solver/factorization.h"
#include "solver/solve.h"
#include "sparse/import.h"

/* So few cannot exhaust the memory, and asking how much is free would cost more than they do. */
enum { FEW_ENTRIES = 250000 };

/* Whoever sets one of these wants to see the runtime at work, even on a small matrix. */
static bool asks_for_runtime(const nestchol_solver *solver)
{
    const nc_options *options = &solver->options;
    return solver->partition.data || !nc_option_is_auto(options, NC_OPTION_WORKERS) ||
           !nc_option_is_auto(options, NC_OPTION_LEAVES) ||
           !nc_option_is_auto(options, NC_OPTION_SPLIT) || options->given[NC_OPTION_MAPPING] ||
           nc_option_or(options, NC_OPTION_PRESET, 0) != 0 ||
           nc_option_or(options, NC_OPTION_RECORD, 0) != 0 || nc_runtime_is_configured();
}

static nestchol_status analyse(nestchol_solver *solver, const nestchol_matrix *a)
{
    int64_t stored;
    nc_forget_matrix(solver);
    NC_TRY(nc_note(solver, nc_check_description(a, &stored)));
    const int64_t entries = a->storage ? 2 * stored - NC_MIN(stored, a->n) : stored;
    solver->small =
        nc_is_one_leaf((nc_size){(double)a->n, (double)entries}) && !asks_for_runtime(solver);
    solver->room = stored < FEW_ENTRIES ? 0 : nc_free_memory();
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    const int block_size = (int)nc_option_or(&solver->options, NC_OPTION_BLOCK_SIZE, 0);
    return nc_end_call(solver, nc_analyse(solver, a, block_size));
}

static nestchol_status check_analysed(nestchol_solver *solver, const char *verb)
{
    if (solver->stage != NC_NO_MATRIX)
        return NESTCHOL_OK;
    return nc_note(solver, NC_FAIL(NESTCHOL_BAD_INPUT,
                                   "there is no matrix to %s; call nestchol_analyse", verb));
}

static nestchol_status factor(nestchol_solver *solver)
{
    NC_TRY(check_analysed(solver, "factor"));
    NC_TRY(nc_begin_call(solver, NC_FACTORING));
    return nc_end_call(solver, nc_factor_by_plan(solver));
}

static nestchol_status solve(nestchol_solver *solver, int64_t count, const double *b,
                             const double *guess, double tol, double *x)
{
    const nc_options *options = &solver->options;
    const nc_demand demand = {(nc_stop)nc_option_or(options, NC_OPTION_STOP, 0),
                              tol > 0 ? tol : nc_option_or(options, NC_OPTION_TOL, 0),
                              .strict = tol > 0 || options->given[NC_OPTION_TOL]};
    NC_TRY(nc_note(solver, nc_check_vectors(solver, tol, count, solver->data.tree.n, b, x)));
    NC_TRY(nc_begin_call(solver, NC_SOLVING));
    solver->solved = true;
    return nc_end_call(solver, nc_solve(solver, demand, count, b, guess, x));
}

nestchol_status nestchol_analyse(nestchol_solver *solver, const nestchol_matrix *a)
{
    NC_TRY(nc_enter(solver));
    return analyse(solver, a);
}

nestchol_status nestchol_factor(nestchol_solver *solver)
{
    NC_TRY(nc_enter(solver));
    return factor(solver);
}

nestchol_status nestchol_update(nestchol_solver *solver, const nestchol_matrix *a,
                                nestchol_reuse reuse)
{
    NC_TRY(nc_enter(solver));
    NC_TRY(check_analysed(solver, "update"));
    if ((unsigned)reuse > NESTCHOL_REFACTOR_WHEN_SLOW)
        return nc_note(solver,
                       NC_FAIL(NESTCHOL_BAD_INPUT, "reuse is %d, which names no policy", reuse));
    NC_TRY(nc_begin_call(solver, NC_ANALYSING));
    return nc_end_call(solver, nc_update_values(solver, a, reuse));
}

nestchol_status nestchol_solve(nestchol_solver *solver, int64_t count, const double *b,
                               const double *guess, double tol, double *x)
{
    NC_TRY(nc_enter(solver));
    return solve(solver, count, b, guess, tol, x);
}

nestchol_status nestchol_apply(nestchol_solver *solver, int64_t count, const double *r, double *z)
{
    NC_TRY(nc_enter(solver));
    NC_TRY(nc_note(solver, nc_check_vectors(solver, 0, count, solver->data.tree.n, r, z)));
    NC_TRY(nc_begin_call(solver, NC_SOLVING));
    return nc_end_call(solver, nc_apply(solver, count, r, z));
}

/* One cancellation ends all three phases. */
static nestchol_status solve_system(nestchol_solver *solver, const nestchol_matrix *a,
                                    const double *b, double *x)
{
    NC_TRY(nc_enter(solver));
    NC_TRY(analyse(solver, a));
    NC_TRY(factor(solver));
    return solve(solver, 1, b, NULL, 0, x);
}

nestchol_status nestchol_solve_system(nestchol_solver *solver, const nestchol_matrix *a,
                                      const double *b, double *x)
{
    if (solver)
        return solve_system(solver, a, b, x);
    NC_TRY(nestchol_create(&solver));
    const nestchol_status status = solve_system(solver, a, b, x);
    nestchol_destroy(solver);
    return status;
}
