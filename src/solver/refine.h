/* Solving by rounds of refinement, until krylov/verdict.h ends them. Most solves take one round.
 *
 * Between two rounds a solve may find null vectors, test its estimate of the error, or move to a
 * stronger factor. */
#ifndef NC_SOLVER_REFINE_H
#define NC_SOLVER_REFINE_H

#include "solver/system.h"

/* Give each system of the batch its x and a final verdict, from b, its magnitude and the guess. */
nestchol_status nc_refine(nc_batch *batch);

#endif
