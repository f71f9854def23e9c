/* Following the plans of policy/ladder.h: building what each asks for, and holding its trial. */
#ifndef NC_SOLVER_PLANNING_H
#define NC_SOLVER_PLANNING_H

#include "solver/matrix.h"

/* Choose a plan for a new matrix, and follow it. */
nestchol_status nc_choose_plan(nestchol_solver *solver, nc_matrix *matrix);

/* Follow a stronger plan, since this one seems to need so many more `iterations`. */
nestchol_status nc_escalate(nestchol_solver *solver, double iterations);

/* If `status` says that the memory limit stopped a plan of `auto`, follow a leaner one.
 * Otherwise pass the status on. */
nestchol_status nc_retreat_if_refused(nestchol_solver *solver, nestchol_status status,
                                      bool *retreated);

#endif
