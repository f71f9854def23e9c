/* Solving for all of a call's right-hand sides, batch by batch. */
#ifndef NC_SOLVER_SOLVE_H
#define NC_SOLVER_SOLVE_H

#include "solver/state.h"

/* As nestchol_solve and nestchol_apply, with arguments that have been checked. */
nestchol_status nc_solve(nestchol_solver *solver, nc_demand demand, int64_t count, const double *b,
                         const double *guess, double *x);
nestchol_status nc_apply(nestchol_solver *solver, int64_t count, const double *r, double *z);

#endif
