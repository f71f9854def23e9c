/* One round of refinement, for up to NC_BATCH right-hand sides: PCG corrects each x, and the
 * residual of the new x is computed in extended precision. That gives the evidence for a verdict.
 */
#ifndef NC_SOLVER_ROUNDS_H
#define NC_SOLVER_ROUNDS_H

#include "solver/system.h"

/* Start each x from its guess, if that is of any use, or else from zero. */
nestchol_status nc_start_rounds(const nc_batch *batch);

/* Start again with new null vectors, along which the last round may have run off. */
nestchol_status nc_restart_rounds(const nc_batch *batch);

nestchol_status nc_run_round(const nc_batch *batch);

/* The two halves of a round, between which the residuals are found. */
nestchol_status nc_correct(const nc_batch *batch);
void nc_take_evidence(const nc_batch *batch, nc_system *system);

/* Forget what earlier rounds said about the error of x, and how fast it fell. */
void nc_distrust_rounds(nc_system *system);

#endif
