/* What a solve may expect of the factor that the solver has. */
#ifndef NC_SOLVER_QUALITY_H
#define NC_SOLVER_QUALITY_H

#include "solver/state.h"

/* Whether M is A but for rounding, and whether it is at least near A on every vector. */
bool nc_factor_is_exact(const nestchol_solver *solver);
bool nc_factor_is_faithful(const nestchol_solver *solver);

/* Whether it may be far too stiff on any soft mode of A, even where all rows are alike. */
bool nc_factor_is_blind(const nestchol_solver *solver);

/* Whether it eliminates nothing, and so knows nothing of how the unknowns are coupled. */
static inline bool nc_factor_is_local(const nestchol_solver *solver)
{
    return solver->plan.recipe.rule->fronts == NC_NO_FRONTS;
}

/* Whether a solve may replace it by a stronger one. */
bool nc_may_strengthen(const nestchol_solver *solver);

/* The iterations still to go at which a run should stop, for that or for good; 0 for never. */
double nc_patience(const nestchol_solver *solver);

/* Whether the factor is exact but in floats, and one in doubles may yet replace it. */
bool nc_may_go_to_doubles(const nestchol_solver *solver);

#endif
