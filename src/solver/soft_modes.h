/* The vectors on which A is far weaker than its preconditioner: null vectors, and modes so soft
 * that an error along them shows neither in r nor in M^-1 r.
 *
 * Both are found by solving A v = 0 from a random v. Whatever PCG can see dies away. Soft modes go
 * last, and reveal how small an eigenvalue of M^-1 A can be. Null vectors stay. */
#ifndef NC_SOLVER_SOFT_MODES_H
#define NC_SOLVER_SOFT_MODES_H

#include "solver/state.h"

/* How far errors of relative size `rounding` in A's entries can move v^T A v / v^T diag(A) v, for a
 * v that is spread over a component: it takes their mean, and this is several times the standard
 * deviation. */
static inline double nc_moved_by(const nestchol_solver *solver, double rounding)
{
    const double components = NC_MAX(solver->null_space.components.count, 1);
    return 4 * rounding * sqrt(components / (double)solver->report.n);
}

/* Up to this value of that quotient, v is a null vector as far as A's entries can tell. Rounding to
 * doubles is often the same in every row, and so counts in full. */
static inline double nc_null_threshold(const nestchol_solver *solver)
{
    return fmax(DBL_EPSILON * sqrt((double)solver->survey.longest_row + 1),
                nc_moved_by(solver, solver->survey.skew));
}

/* A direction within this factor of that threshold is reason to look for null vectors. */
#define NC_NEARLY_NULL 100

/* Find the null vectors that the components show, unless that is done. */
nestchol_status nc_trace_components(nestchol_solver *solver);

/* And then the others, up to `threshold`. */
nestchol_status nc_search_null_space(nestchol_solver *solver, double threshold);

/* Measure solver->amplification, unless that is done. It may also show that A is singular. */
nestchol_status nc_measure_amplification(nestchol_solver *solver);

#endif
