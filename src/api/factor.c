/* Factoring by the plan, and the repair of a breakdown. */
#include "api/solver.h"
#include "base/numbers.h"

static void report_factor(nestchol_solver *solver)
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
    report->fill = report->n ? (double)entries / (double)(solver->survey.lower + report->n) : 0;
    report->factorizations++;
}

/* Dropping can break down on an SPD matrix. Full compensation cannot, but costs iterations, so it
 * is the last resort. */
nestchol_status nc_factor_by_plan(nestchol_solver *solver)
{
    static const double compensation[] = {0, 0.1, 1};
    nc_factor_recipe recipe = solver->plan.recipe;
    const int attempts = recipe.rule == NC_DROP && recipe.drop_tol > 0 ? 3 : 1;
    nestchol_status status = NESTCHOL_NOT_POSITIVE_DEFINITE;
    solver->factored = false;
    for (int k = 0; k < attempts && status == NESTCHOL_NOT_POSITIVE_DEFINITE; k++) {
        recipe.compensation = compensation[k];
        solver->report.repairs = k;
        status = nc_forest_factor(solver->team, &solver->forest, &recipe);
    }
    nc_team_tidy(solver->team);
    NC_TRY(status);
    report_factor(solver);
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
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no matrix to factor; call nestchol_analyse");
    nc_team_forget(solver->team, NC_FACTORING);
    NC_TRY(nc_begin_call(solver, NC_FACTORING));
    return nc_end_call(solver, nc_factor_by_plan(solver));
}
