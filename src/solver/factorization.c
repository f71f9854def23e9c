#include "solver/factorization.h"

#include "policy/ladder.h"
#include "runtime/factor_graph.h"
#include "solver/planning.h"
#include "solver/quality.h"
#include "solver/spread.h"

static nestchol_status report_factor(nestchol_solver *solver)
{
    const nc_tree_data *data = &solver->data;
    nestchol_report *report = &solver->report;
    int64_t entries = 0;
    report->levels = report->null_pivots = 0;
    for (int32_t t = 0; t < data->tree.count; t++) {
        int64_t levels = 0;
        for (int32_t up = t; up >= 0; up = data->tree.node[up].parent)
            levels += data->facts[up].factor.levels;
        report->levels = NC_MAX(report->levels, levels);
        report->null_pivots += data->facts[t].factor.null_pivots;
        entries += nc_factor_entries(&data->facts[t].factor);
    }
    for (int32_t i = 0; solver->null_space.pinned && i < data->tree.n; i++)
        report->null_pivots += solver->null_space.pinned[i];
    const int links = nc_solver_frame(solver) ? nc_solver_frame(solver)->link_count : 0;
    const int32_t leaves = nc_leaf_count(&data->tree) - links;
    double sums[] = {(double)entries, (double)report->null_pivots, leaves},
           most = (double)report->levels;
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_SUM, sums, 3));
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_MOST, &most, 1));
    report->fill = report->n ? sums[0] / (double)(solver->survey.lower + report->n) : 0;
    report->null_pivots = (int64_t)sums[1];
    report->leaves = (int64_t)sums[2];
    report->levels = (int64_t)most;
    report->factorizations++;
    return NESTCHOL_OK;
}

/* A breakdown does not prove that A is indefinite. Dropping can cause one, and full compensation
 * rules that out, at a cost in iterations. So can rounding, where A is singular or nearly so: that
 * of the elimination, or of entries in single precision or with six digits. A shift of the diagonal
 * rules those out. Only the last attempt's failure is proof. */
static nestchol_status factor_with_repairs(nestchol_solver *solver)
{
    enum { ATTEMPTS = 5 };
    static const double compensation[ATTEMPTS] = {0, 0.1, 1, 1, 1};
    static const double shift[ATTEMPTS] = {0, 1e-14, 1e-10, 1e-7, NC_DATA_ROUNDING};
    nc_recipe recipe = solver->plan.recipe;
    nestchol_status status = NESTCHOL_NOT_POSITIVE_DEFINITE;
    recipe.pinned = solver->null_space.pinned;
    solver->report.repairs = 0;
    /* Rounding to floats can lower all eigenvalues alike, where the rows are alike. */
    recipe.shift = FLT_EPSILON;
    if (recipe.single)
        status = nc_run_factorization(solver->executor, &solver->data, &recipe);
    if (recipe.single && status == NESTCHOL_NOT_POSITIVE_DEFINITE) {
        solver->plan = nc_plan_in_doubles(solver->plan, "a pivot was too small");
        recipe.single = false;
    }
    for (int k = 0; k < ATTEMPTS && status == NESTCHOL_NOT_POSITIVE_DEFINITE; k++) {
        recipe.compensation = compensation[k];
        recipe.shift = fmax(shift[k], recipe.precise ? 0 : recipe.rule->least_shift);
        solver->report.repairs = k;
        status = nc_run_factorization(solver->executor, &solver->data, &recipe);
    }
    nc_executor_tidy(solver->executor);
    return status;
}

nestchol_status nc_factor_by_plan(nestchol_solver *solver)
{
    solver->stage = NC_ANALYSED;
    /* The pages that the analysis has left are in pieces too small for an exact factor's blocks. */
    if (solver->plan.recipe.rule->exact && !solver->small && solver->report.factorizations == 0) {
        nc_executor_tidy(solver->executor);
        nc_ledger_trim(&solver->ledger);
    }
    if (solver->coarse_pending)
        NC_TRY(nc_renew_coarse_space(solver, NULL));
    for (bool again = true; again;)
        NC_TRY(nc_retreat_if_refused(solver, factor_with_repairs(solver), &again));
    NC_TRY(report_factor(solver));
    solver->stage = NC_FACTORED;
    solver->factor_multiplier = solver->multiplier;
    solver->amplification = 0;
    solver->fresh_iterations = -1;
    solver->extra_iterations = solver->float_iterations = 0;
    return NESTCHOL_OK;
}

/* Inside a solve, once the plan is ready. */
static nestchol_status factor_again(nestchol_solver *solver, nestchol_status planned)
{
    nc_executor_enter(solver->executor, NC_FACTORING);
    const nestchol_status status = planned ? planned : nc_factor_by_plan(solver);
    nc_executor_enter(solver->executor, NC_SOLVING);
    return status;
}

nestchol_status nc_factor_in_doubles(nestchol_solver *solver, const char *cause)
{
    const nc_plan in_floats = solver->plan;
    solver->plan = nc_plan_in_doubles(in_floats, cause);
    solver->plan.automatic = false; /* the floats are better than any leaner rule */
    const nestchol_status status = factor_again(solver, NESTCHOL_OK);
    solver->plan.automatic = in_floats.automatic;
    if (status != NESTCHOL_OUT_OF_MEMORY)
        return status;
    solver->ledger.refused = false;
    solver->plan = in_floats;
    solver->plan.doubles_refused = true;
    return factor_again(solver, NESTCHOL_OK);
}

nestchol_status nc_strengthen(nestchol_solver *solver, double iterations)
{
    if (nc_may_go_to_doubles(solver))
        return nc_factor_in_doubles(solver, "it converged too slowly");
    nc_executor_enter(solver->executor, NC_FACTORING);
    return factor_again(solver,
                        nc_is_stale(solver) ? NESTCHOL_OK : nc_escalate(solver, iterations));
}

nestchol_status nc_pin_factor(nestchol_solver *solver)
{
    nc_null_space *space = &solver->null_space;
    if (space->pinned_count == space->count || space->reducer)
        return NESTCHOL_OK;
    nc_arena scratch = {.ledger = &solver->ledger};
    uint8_t *pinned = NC_NEW(&space->arena, uint8_t, space->n);
    const nestchol_status status =
        pinned ? nc_choose_pins(space, &scratch, pinned) : NESTCHOL_OUT_OF_MEMORY;
    nc_arena_free(&scratch);
    NC_TRY(status);
    space->pinned = pinned;
    space->pinned_count = space->count;
    const bool fixed =
        nc_is_stale(solver) ? !nc_may_strengthen(solver) : nc_factor_is_local(solver);
    return fixed ? NESTCHOL_OK : factor_again(solver, NESTCHOL_OK);
}
