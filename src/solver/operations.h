/* The operations of a solve, each on up to NC_BATCH vectors: a run of the Krylov method, the
 * preconditioner alone, and the residual. They work on the summands' matrix, which is A times the
 * solver's multiplier. */
#ifndef NC_SOLVER_OPERATIONS_H
#define NC_SOLVER_OPERATIONS_H

#include "operator/magnitude.h"
#include "operator/residual.h"
#include "solver/state.h"

/* Refuses a vector that is not finite, by `name`. */
nestchol_status nc_measure_vector(nestchol_solver *solver, const double *vector, const char *name,
                                  nc_magnitude *magnitude);

/* One right-hand side r of a run, and its solution d. The two may be one array. */
typedef struct nc_rhs {
    const double *r;
    double *d;
    nc_power r_scale, d_scale;
    nc_goal goal;
    const uint8_t *pinned; /* rows that are tied to ground, as in the factor; or NULL */
    nc_outcome outcome;    /* it brings its iterations so far */
} nc_rhs;

/* For d = 2^exponent A^-1 r. The norms in `goal` are in the units of A^-1 r. */
nc_rhs nc_make_rhs(const double *r, nc_magnitude magnitude, double *d, int exponent, nc_goal goal);

typedef struct nc_run_settings {
    nc_limits limits;
    bool one_step; /* trust an exact factor to need no second */
    nc_watch watch;
} nc_run_settings;

/* Run the Krylov method with the factor as it is. */
nestchol_status nc_run_krylov(nestchol_solver *solver, nc_rhs *rhs, int count, nc_run_settings run);

/* z = M^-1 r, in the caller's units, for `count` vectors one after another. */
nestchol_status nc_apply_factor(nestchol_solver *solver, const double *r, double *z, int count);

/* In a shared matrix, each x gains the entries that other processes own. */
nestchol_status nc_find_residuals(nestchol_solver *solver, nc_iterates *iterates, nc_norms *norms);

#endif
