/* Taking a matrix in: for the first time, or as new values on the old pattern. */
#ifndef NC_SOLVER_ANALYSIS_H
#define NC_SOLVER_ANALYSIS_H

#include "solver/state.h"

/* Of a shared matrix, `a` is this process's part, as in tree/frame.h. A `block_size` of 0 is
 * detected. */
nestchol_status nc_analyse(nestchol_solver *solver, const nestchol_matrix *a, int block_size);

nestchol_status nc_update_values(nestchol_solver *solver, const nestchol_matrix *a,
                                 nestchol_reuse reuse);

#endif
