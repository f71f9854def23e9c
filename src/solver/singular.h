/* The last word on a singular system, once rounds have found its x. */
#ifndef NC_SOLVER_SINGULAR_H
#define NC_SOLVER_SINGULAR_H

#include "solver/system.h"

/* For an x that was found before the null vectors: whether the rounding of A's entries explains the
 * null part of b, even without the null part of x. */
nestchol_status nc_is_in_range(const nc_batch *batch, const nc_system *system, bool *in_range);

/* A matrix that is singular only up to the rounding of its entries has an inverse as it stands. Try
 * a round on r with its null part, and go on so if that reaches its goal. */
nestchol_status nc_solve_as_given(const nc_batch *batch, nc_system *system);

/* Among the solutions of a singular system take the shortest, unless a guess chose another or its
 * residual is worse: in a badly scaled one that can be so, by rounding. Where a vast null space
 * hides the least-squares solution, take zero if it does better than x. */
nestchol_status nc_shorten(const nc_batch *batch, nc_system *system);

#endif
