/* What the public calls share: their first checks, and the bracket around their work. */
#ifndef NC_API_CALL_H
#define NC_API_CALL_H

#include "runtime/executor.h"

static inline nestchol_status nc_check_solver(const nestchol_solver *solver)
{
    return solver ? NESTCHOL_OK : NC_FAIL(NESTCHOL_BAD_INPUT, "the solver is NULL");
}

/* The same for a call that can be cancelled. An earlier cancellation is forgotten. */
nestchol_status nc_enter(nestchol_solver *solver);

/* Put a status in the report, and return it. */
nestchol_status nc_note(nestchol_solver *solver, nestchol_status status);

/* Leave the solver with no matrix, and a blank report. */
void nc_forget_matrix(nestchol_solver *solver);

/* Bracket the work on the solver's matrix. The first forgets the times of the phases from this one
 * on. The second completes the report, and returns `status`. */
nestchol_status nc_begin_call(nestchol_solver *solver, nc_phase phase);
nestchol_status nc_end_call(nestchol_solver *solver, nestchol_status status);

/* Bracket other work that borrows its workers. A NULL solver lends the calling thread alone. */
nestchol_status nc_borrow_workers(nestchol_solver *solver, const nc_parallel **parallel);
void nc_return_workers(nestchol_solver *solver);

/* Check the arguments of a solve with `count` vectors of n entries. */
nestchol_status nc_check_vectors(const nestchol_solver *solver, double tol, int64_t count,
                                 int64_t n, const double *in, const double *out);

#endif
