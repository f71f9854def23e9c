/* Factoring by the plan, the repair of a breakdown, and what a solve may expect of the factor. */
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
    for (int32_t i = 0; solver->null_space.pinned && i < forest->tree.n; i++)
        report->null_pivots += solver->null_space.pinned[i];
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
 * rules that out, at a cost in iterations. So can rounding, where A is singular or nearly so: that
 * of the elimination, or of entries in single precision or with six digits. A shift of the diagonal
 * rules those out. Only the last attempt's failure is proof. */
static nestchol_status factor_with_repairs(nestchol_solver *solver)
{
    enum { ATTEMPTS = 5 };
    static const double compensation[ATTEMPTS] = {0, 0.1, 1, 1, 1};
    static const double shift[ATTEMPTS] = {0, 1e-14, 1e-10, 1e-7, NC_DATA_ROUNDING};
    nc_factor_recipe recipe = solver->plan.recipe;
    nestchol_status status = NESTCHOL_NOT_POSITIVE_DEFINITE;
    solver->factored = false;
    recipe.pinned = solver->null_space.pinned;
    for (int k = 0; k < ATTEMPTS && status == NESTCHOL_NOT_POSITIVE_DEFINITE; k++) {
        recipe.compensation = compensation[k];
        /* A tiny pivot would blow up the rounding of a factor that is stored in floats. */
        recipe.shift = fmax(shift[k], recipe.rule == NC_DROP && !recipe.precise ? 1e-10 : 0);
        solver->report.repairs = k;
        status = nc_forest_factor(solver->team, &solver->forest, &recipe);
    }
    nc_team_tidy(solver->team);
    return status;
}

nestchol_status nc_factor_by_plan(nestchol_solver *solver)
{
    if (solver->stale)
        NC_TRY(nc_renew_coarse(solver));
    for (bool again = true; again;)
        NC_TRY(nc_retreat_if_refused(solver, factor_with_repairs(solver), &again));
    NC_TRY(report_factor(solver));
    solver->factored = true;
    solver->stale = false;
    solver->factor_multiplier = solver->multiplier;
    solver->amplification = 0;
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

bool nc_may_strengthen(const nestchol_solver *solver)
{
    return solver->stale ? solver->reuse != NESTCHOL_KEEP_FACTOR : solver->plan.patience > 0;
}

/* Where even an exact factor is slow, A's rounding has left it with no solution to find. */
double nc_patience(const nestchol_solver *solver)
{
    if (!solver->stale)
        return solver->plan.recipe.rule == NC_EXACT ? NC_MOST_PATIENCE : solver->plan.patience;
    if (solver->reuse == NESTCHOL_KEEP_FACTOR)
        return 0;
    return 2 * (nc_factor_price(solver) + (double)NC_MAX(solver->fresh_iterations, 10));
}

/* Inside a solve, once the plan is ready. */
static nestchol_status factor_again(nestchol_solver *solver, nestchol_status planned)
{
    nc_team_enter(solver->team, NC_FACTORING);
    const nestchol_status status = planned ? planned : nc_factor_by_plan(solver);
    nc_team_enter(solver->team, NC_SOLVING);
    return status;
}

nestchol_status nc_strengthen(nestchol_solver *solver, double iterations)
{
    nc_team_enter(solver->team, NC_FACTORING);
    return factor_again(solver, solver->stale ? NESTCHOL_OK : nc_escalate(solver, iterations));
}

nestchol_status nc_pin_factor(nestchol_solver *solver)
{
    nc_null_space *space = &solver->null_space;
    if (space->pinned_count == space->count || space->peers)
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
        solver->stale ? !nc_may_strengthen(solver) : solver->plan.recipe.rule == NC_DIAGONAL;
    return fixed ? NESTCHOL_OK : factor_again(solver, NESTCHOL_OK);
}

bool nc_factor_is_exact(const nestchol_solver *solver)
{
    const nc_rule rule = solver->plan.recipe.rule;
    return (rule == NC_EXACT || (rule == NC_DIAGONAL && solver->survey.most_coupling == 0)) &&
           !solver->stale && solver->report.repairs == 0 &&
           solver->survey.skew <= nc_sum_rounding(solver->survey.longest_row);
}

/* A repaired exact factor is off only on modes that rounding in A leaves undetermined. */
bool nc_factor_is_faithful(const nestchol_solver *solver)
{
    return !solver->stale && (solver->plan.recipe.rule == NC_EXACT ||
                              (solver->plan.recipe.rule == NC_SAMPLE && solver->read_as_is));
}

/* Weak links can set a body afloat, which `sample` sees unless it is stale. A scalar problem has a
 * few by chance, in under a thousandth of its rows. And new values may have made a true mode of
 * what was a null vector. */
bool nc_factor_is_blind(const nestchol_solver *solver)
{
    const bool weak = solver->report.block_size == 1 && solver->survey.weakly_linked > 1e-3;
    if (solver->stale)
        return solver->plan.blind || weak || solver->report.null_pivots > 0;
    return solver->plan.blind || (weak && solver->plan.recipe.rule == NC_DIAGONAL);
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
