/* Factoring by the solver's plan, with the repair of a breakdown. */
#ifndef NC_SOLVER_FACTORIZATION_H
#define NC_SOLVER_FACTORIZATION_H

#include "solver/state.h"

/* `auto` retreats from the memory limit. */
nestchol_status nc_factor_by_plan(nestchol_solver *solver);

/* Inside a solve: replace a stale factor, or else move to a stronger plan, since this one seems to
 * need so many more `iterations`. */
nestchol_status nc_strengthen(nestchol_solver *solver, double iterations);

/* Inside a solve: replace an exact factor in floats, for good. If memory is refused, the factor
 * is made again in floats, and the plan says so. */
nestchol_status nc_factor_in_doubles(nestchol_solver *solver, const char *cause);

/* Inside a solve: tie an unknown to ground for each null vector, if there are new ones, and factor
 * again. PCG then works on a definite matrix, whose solution for an r in A's range is also A's. */
nestchol_status nc_pin_factor(nestchol_solver *solver);

#endif
