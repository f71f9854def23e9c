/* What the harness asks of a solver. Each driver links one solver_*.c that defines these.
 * Only solver_setup, solver_refactor and solver_solve are timed. */
#ifndef BENCH_SOLVER_H
#define BENCH_SOLVER_H

#include "system.h"

#include <jansson.h>

/* For the iterative peers; in practice the time limit comes first. */
enum { PEER_MAX_ITERATIONS = 20000 };

void solver_start(void);

/* Take one NAME=VALUE of the command line. */
void solver_set(const char *name, const char *value);

/* Do all that comes before a solve, given this process's rows and a `tol`, or 0 for its own.
 * Returns the seconds of it that went to starting a runtime, which do not count. */
double solver_setup(const matrix_rows *a, double tol);

/* Factor the same rows again, as new values on the old analysis. Only direct solvers have this. */
__attribute__((weak)) void solver_refactor(const matrix_rows *a);

/* Solve for this process's entries of x, which come in as zeros. */
void solver_solve(const double *b, double *x);

/* The solver's own account of its last solve, with "iterations" at least. */
json_t *solver_report(void);

void solver_stop(void);

#endif
