/* The Krylov methods for definite matrices. Each solves A x = b from x = 0, for a batch of
 * right-hand sides, until its own recurrences say that their goals are reached. Whether the
 * caller's x is right is for verdict.h to say. */
#ifndef NC_KRYLOV_CG_H
#define NC_KRYLOV_CG_H

#include "krylov/progress.h"

/* Preconditioned conjugate gradients. */
nestchol_status nc_cg(nc_operator *op, const nc_arrays *b, const nc_arrays *x,
                      nc_progress *progress);

/* Its first step alone, for an M that is A: x = M^-1 b. The product serves only to check A. */
nestchol_status nc_single_step(nc_operator *op, const nc_arrays *b, const nc_arrays *x,
                               nc_progress *progress);

#endif
