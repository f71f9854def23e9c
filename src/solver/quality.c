#include "solver/quality.h"

static bool is_in_doubles(const nestchol_solver *solver)
{
    return solver->plan.recipe.rule->exact && !solver->plan.recipe.single;
}

bool nc_factor_is_exact(const nestchol_solver *solver)
{
    const nc_survey *survey = &solver->survey;
    return (is_in_doubles(solver) || (nc_factor_is_local(solver) && survey->most_coupling == 0)) &&
           !nc_is_stale(solver) && solver->report.repairs == 0 &&
           survey->skew <= nc_sum_rounding(survey->longest_row);
}

/* A repaired exact factor is off only on modes that rounding in A leaves undetermined. */
bool nc_factor_is_faithful(const nestchol_solver *solver)
{
    const nc_rule *rule = solver->plan.recipe.rule;
    return !nc_is_stale(solver) &&
           (is_in_doubles(solver) || (rule->reads_graph && solver->read_as_is));
}

/* Weak links can set a body afloat, which `sample` sees unless it is stale. A scalar problem has a
 * few by chance, in under a thousandth of its rows. And new values may have made a true mode of
 * what was a null vector. */
bool nc_factor_is_blind(const nestchol_solver *solver)
{
    const bool weak = solver->report.block_size == 1 && solver->survey.weakly_linked > 1e-3;
    if (nc_is_stale(solver))
        return solver->plan.blind || weak || solver->report.null_pivots > 0;
    return solver->plan.blind || (weak && nc_factor_is_local(solver));
}

bool nc_may_go_to_doubles(const nestchol_solver *solver)
{
    return !nc_is_stale(solver) && solver->plan.recipe.single && !solver->plan.doubles_refused;
}

bool nc_may_strengthen(const nestchol_solver *solver)
{
    return nc_is_stale(solver) ? solver->reuse != NESTCHOL_KEEP_FACTOR
                               : solver->plan.patience > 0 || nc_may_go_to_doubles(solver);
}

/* Where even an exact factor is slow, A's rounding has left it with no solution to find. */
double nc_patience(const nestchol_solver *solver)
{
    const nc_rule *rule = solver->plan.recipe.rule;
    if (nc_may_go_to_doubles(solver))
        return solver->plan.double_price;
    if (!nc_is_stale(solver))
        return rule->exact ? NC_MOST_PATIENCE : solver->plan.patience;
    if (solver->reuse == NESTCHOL_KEEP_FACTOR)
        return 0;
    return 2 * (rule->price + (double)NC_MAX(solver->fresh_iterations, 10));
}
