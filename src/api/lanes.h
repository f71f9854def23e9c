/* The operations of a solve, each on up to NC_LANES vectors: PCG, the preconditioner alone, and the
 * residual. They work on the summands' matrix, which is A times the solver's multiplier. */
#ifndef NC_API_LANES_H
#define NC_API_LANES_H

#include "api/solver.h"

/* The largest binary exponents of b_i, b_i / sqrt(a_ii) and b_i / a_ii. */
typedef struct nc_magnitude {
    bool zero;
    int plain, scaled, row;
} nc_magnitude;

/* Refuses a vector that is not finite, by `name`. */
nestchol_status nc_measure_vector(nestchol_solver *solver, const double *vector, const char *name,
                                  nc_magnitude *magnitude);

/* A lane for d = 2^exponent A^-1 r. The norms in `goal` are in the units of A^-1 r. */
nc_lane nc_make_lane(const double *r, nc_magnitude magnitude, double *d, int exponent,
                     nc_goal goal);

typedef struct nc_run {
    nc_cg_limits limits;
    bool one_step; /* trust an exact factor to need no second */
    nc_watch watch;
    double *history;
} nc_run;

/* Run PCG with the factor as it is. A lane brings its iterations so far, and takes its outcome. */
nestchol_status nc_run_lanes(nestchol_solver *solver, nc_lane *lanes, int count, nc_run run);

/* z = M^-1 r, in the caller's units, for `count` vectors one after another. */
nestchol_status nc_apply_lanes(nestchol_solver *solver, const double *r, double *z, int count);

/* Among ranks, each x gains the entries that others own. */
nestchol_status nc_find_residuals(nestchol_solver *solver, nc_iterates *iterates, nc_norms *norms);

/* The first entries of a vector, which this rank owns: all of them, in a single process. */
static inline int32_t nc_owned(const nestchol_solver *solver)
{
    return solver->forest.tree.outside.first;
}

#endif
