/* One round of refinement, for up to NC_LANES right-hand sides: PCG corrects each x, and the
 * residual of the new x is computed in extended precision. That gives the evidence for a verdict.
 */
#ifndef NC_API_ROUNDS_H
#define NC_API_ROUNDS_H

#include "api/lanes.h"

/* One right-hand side. */
typedef struct nc_system {
    const double *b, *guess;
    double *x;
    nc_magnitude magnitude; /* of b */
    nc_verdict verdict;
    nc_evidence evidence;
    nc_outcome outcome; /* of the last round, with the iterations of all */

    /* x's residual, and the x before it. A first round from zero needs neither. */
    double *r, *previous;
    nc_norms norms;

    int rounds;    /* since x was set to a guess or to zero */
    bool refining; /* rounds now find their corrections accurately */
    bool as_given; /* r keeps its null part */
    double energy; /* the largest A-norm of a correction */
    double least_correction, least_residual;
} nc_system;

/* The systems that have no final verdict yet. */
typedef struct nc_batch {
    nestchol_solver *solver;
    nc_demand demand;
    nc_arena *arena;
    int count;
    nc_system *open[NC_LANES];
} nc_batch;

/* Start each x from its guess, if that is of any use, or else from zero. */
nestchol_status nc_start_rounds(const nc_batch *batch);

/* Start again with new null vectors, along which the last round may have run off. */
nestchol_status nc_restart_rounds(const nc_batch *batch);

nestchol_status nc_run_round(const nc_batch *batch);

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

/* Forget what earlier rounds said about the error of x, and how fast it fell. */
void nc_distrust_rounds(nc_system *system);

/* The error that r would stand for if it lay in the softest rows, as the stopping rule counts it.
 */
double nc_error_in_soft_rows(const nc_batch *batch, const nc_system *system);

#endif
