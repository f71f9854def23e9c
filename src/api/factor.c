/* Factoring by the plan, and the repair of a breakdown. */
#include "api/solver.h"
#include "base/numbers.h"

static nestchol_status report_factor(nestchol_solver *solver)
{
    const nc_forest *forest = &solver->forest;
    nestchol_report *report = &solver->report;
    int64_t entries = 0;
    report->levels = report->null_pivots = 0;
    for (int32_t t = 0; t < forest->tree.count; t++) {
        int64_t levels = 0;
        for (int32_t up = t; up >= 0; up = forest->tree.node[up].parent)
            levels += forest->factors[up].levels;
        report->levels = NC_MAX(report->levels, levels);
        report->null_pivots += forest->factors[t].null_pivots;
        entries += nc_factor_entries(&forest->factors[t]);
    }
    const int links = forest->peers ? forest->peers->frame.link_count : 0;
    const int32_t leaves = nc_leaf_count(&forest->tree) - links;
    double sums[] = {(double)entries, (double)report->null_pivots, leaves},
           most = (double)report->levels;
    NC_TRY(nc_reduce(forest->peers, NC_SUM, sums, 3));
    NC_TRY(nc_reduce(forest->peers, NC_MOST, &most, 1));
    report->fill = report->n ? sums[0] / (double)(solver->survey.lower + report->n) : 0;
    report->null_pivots = (int64_t)sums[1];
    report->leaves = (int64_t)sums[2];
    report->levels = (int64_t)most;
    report->factorizations++;
    return NESTCHOL_OK;
}

/* A breakdown does not prove that A is indefinite. Dropping can cause one, and full compensation
 * rules that out, at a cost in iterations. So can rounding, where A is singular or nearly so, and a
 * shift of the diagonal rules that out. Only the last attempt's failure is proof. */
static nestchol_status factor_with_repairs(nestchol_solver *solver)
{
    enum { ATTEMPTS = 3 };
    static const double compensation[ATTEMPTS] = {0, 0.1, 1}, shift[ATTEMPTS] = {0, 1e-14, 1e-10};
    nc_factor_recipe recipe = solver->plan.recipe;
    nestchol_status status = NESTCHOL_NOT_POSITIVE_DEFINITE;
    solver->factored = false;
    for (int k = 0; k < ATTEMPTS && status == NESTCHOL_NOT_POSITIVE_DEFINITE; k++) {
        recipe.compensation = compensation[k];
        /* A tiny pivot would blow up the rounding of a factor that is stored in floats. */
        recipe.shift = shift[recipe.rule == NC_DROP && !recipe.precise ? ATTEMPTS - 1 : k];
        solver->report.repairs = k;
        status = nc_forest_factor(solver->team, &solver->forest, &recipe);
    }
    nc_team_tidy(solver->team);
    return status;
}

nestchol_status nc_factor_by_plan(nestchol_solver *solver)
{
    nestchol_status status = factor_with_repairs(solver);
    while (status == NESTCHOL_OUT_OF_MEMORY && solver->automatic &&
           solver->plan.recipe.rule != NC_DIAGONAL) {
        double refused = atomic_exchange(&solver->ledger.refused, false);
        NC_TRY(nc_reduce(solver->forest.peers, NC_MOST, &refused, 1));
        if (refused == 0)
            break;
        NC_TRY(nc_retreat(solver));
        status = factor_with_repairs(solver);
    }
    NC_TRY(status);
    NC_TRY(report_factor(solver));
    solver->factored = true;
    solver->stale = false;
    solver->fresh_iterations = -1;
    solver->extra_iterations = 0;
    return NESTCHOL_OK;
}

double nc_factor_price(const nestchol_solver *solver)
{
    static const double price[] = {
        [NC_DROP] = 60, [NC_SAMPLE] = 20, [NC_EXACT] = 10, [NC_DIAGONAL] = 0};
    return price[solver->plan.recipe.rule];
}

nestchol_status nestchol_factor(nestchol_solver *solver)
{
    NC_TRY(nc_check_solver(solver));
    if (!solver->analysed)
        return nc_note(solver, NC_FAIL(NESTCHOL_BAD_INPUT,
                                       "there is no matrix to factor; call nestchol_analyse"));
    nc_team_forget(solver->team, NC_FACTORING);
    NC_TRY(nc_begin_call(solver, NC_FACTORING));
    return nc_end_call(solver, nc_factor_by_plan(solver));
}
