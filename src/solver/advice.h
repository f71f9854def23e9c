/* What to tell the user about a solve that fell short. */
#ifndef NC_SOLVER_ADVICE_H
#define NC_SOLVER_ADVICE_H

#include "solver/system.h"

/* Return the system's status. Unless that is a success, the message says how the system fell short,
 * and what the user can do next. */
nestchol_status nc_explain_verdict(const nestchol_solver *solver, const nc_demand *demand,
                                   const nc_system *system);

#endif
