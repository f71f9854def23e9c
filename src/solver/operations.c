#include "solver/operations.h"

#include "krylov/cg.h"
#include "runtime/solve_graph.h"
#include "solver/quality.h"

static void open_operator(nestchol_solver *solver, int count, nc_tree_operator *tree)
{
    const nc_mapping mapping = {nc_option_or(&solver->options, NC_OPTION_MAPPING, 0) == 0,
                                nc_option_or(&solver->options, NC_OPTION_BACKWARD_ADJUST, 1) != 0};
    nc_open_operator(solver->executor, &solver->data, mapping, solver->plan.recipe.isa, count,
                     tree);
}

nestchol_status nc_measure_vector(nestchol_solver *solver, const double *vector, const char *name,
                                  nc_magnitude *magnitude)
{
    nc_tree_operator tree;
    nc_exponents exponents;
    open_operator(solver, 1, &tree);
    NC_TRY(nc_run_measurement(&tree, vector, &exponents));
    const bool finite = nc_magnitude_of(exponents).finite;
    for (int32_t i = 0; !finite; i++)
        if (!isfinite(vector[i]))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "entry %d of %s, counted from 0, is %g", i, name,
                           vector[i]);
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_MOST, exponents.biased, NC_EXPONENT_COUNT));
    *magnitude = nc_magnitude_of(exponents);
    return NESTCHOL_OK;
}

/* With r_i / sqrt(a_ii) up to about 1, the energies that PCG divides stay far from both ends of a
 * double's range, whatever the units of the rows. */
nc_rhs nc_make_rhs(const double *r, nc_magnitude magnitude, double *d, int exponent, nc_goal goal)
{
    const int shift = magnitude.zero ? 0 : -magnitude.scaled;
    goal.x_norm = ldexp(goal.x_norm, shift);
    goal.x_energy = ldexp(goal.x_energy, shift);
    return (nc_rhs){r, d, nc_power_of_two(shift), nc_power_of_two(exponent - shift), .goal = goal};
}

static void list_arrays(const nc_rhs *rhs, int count, nc_arrays *r, nc_arrays *d)
{
    *r = *d = (nc_arrays){0};
    for (int c = 0; c < count; c++) {
        r->at[c] = (double *)rhs[c].r;
        r->scale[c] = rhs[c].r_scale;
        d->at[c] = rhs[c].d;
        d->scale[c] = rhs[c].d_scale;
    }
}

nestchol_status nc_run_krylov(nestchol_solver *solver, nc_rhs *rhs, int count, nc_run_settings run)
{
    nc_tree_operator tree;
    nc_arrays r, d;
    nc_progress progress = {run.limits, run.watch, .count = count};
    open_operator(solver, count, &tree);
    list_arrays(rhs, count, &r, &d);
    tree.op.iteration = 0;
    for (int c = 0; c < count; c++) {
        tree.op.pass.pinned[c] = rhs[c].pinned;
        progress.rhs[c].goal = rhs[c].goal;
        progress.rhs[c].outcome.iterations = rhs[c].outcome.iterations;
    }
    NC_TRY((run.one_step ? nc_single_step : nc_cg)(&tree.op, &r, &d, &progress));
    for (int c = 0; c < count; c++) {
        nc_outcome *outcome = &rhs[c].outcome;
        *outcome = progress.rhs[c].outcome;
        if (outcome->ending == NC_TOO_SLOW && !nc_may_strengthen(solver)) {
            outcome->ending = NC_DIVERGED;
            outcome->to_go = 0;
        }
        outcome->energy /= nc_times(1, rhs[c].r_scale);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_apply_factor(nestchol_solver *solver, const double *r, double *z, int count)
{
    enum { R, Z, VECTORS };
    const int64_t n = solver->data.tree.n;
    nc_rhs rhs[NC_BATCH];
    for (int c = 0; c < count; c++) {
        nc_magnitude magnitude;
        NC_TRY(nc_measure_vector(solver, r + c * n, "the right-hand side", &magnitude));
        rhs[c] = nc_make_rhs(r + c * n, magnitude, z + c * n, ilogb(solver->factor_multiplier),
                             (nc_goal){0});
    }
    nc_tree_operator tree;
    nc_arrays from, to;
    open_operator(solver, count, &tree);
    list_arrays(rhs, count, &from, &to);
    nc_use_vectors(&tree.op, VECTORS);
    nc_load(&tree.op, &from, R, NULL);
    NC_TRY(nc_precondition(&tree.op, R, Z, (nc_scalars){0}));
    return nc_unload(&tree.op, Z, &to);
}

nestchol_status nc_find_residuals(nestchol_solver *solver, nc_iterates *iterates, nc_norms *norms)
{
    const nc_tree *shape = &solver->data.tree;
    for (int c = 0; c < iterates->count; c++) {
        double *x = iterates->at[c].x;
        for (int32_t i = nc_owned(solver); i < shape->n; i++)
            x[i] = 0;
        NC_TRY(nc_sum_shared(nc_solver_reducer(solver), x + shape->interior, 1));
    }
    nc_tree_operator tree;
    open_operator(solver, iterates->count, &tree);
    iterates->isa = solver->plan.recipe.isa;
    return nc_run_residual(&tree, iterates, norms);
}
