/* How a run of conjugate gradients is getting on, and when each right-hand side should stop. This
 * only watches the recurrence, which is in cg.c. The run's solution is called d here. */
#ifndef NC_KRYLOV_PROGRESS_H
#define NC_KRYLOV_PROGRESS_H

#include "krylov/verdict.h"
#include "operator/operator.h"

/* d is a correction to some x. A run ends once all of the bounds that are not 0 hold. */
typedef struct nc_goal {
    double residual;         /* on |r|, relative to the first */
    double preconditioned;   /* on sqrt(r^T M^-1 r), likewise */
    double after_one_step;   /* on the same, relative to what the first step left */
    double error;            /* on the estimated error, relative to the larger of x and d */
    double own_error;        /* on the same, relative to d */
    double energy;           /* on the last few steps, relative to the larger of x and d */
    bool by_energy;          /* errors count in the A-norm alone, and otherwise in the 2-norm too */
    double x_norm, x_energy; /* the 2-norm and the A-norm of x */

    double amplification; /* a known lower bound on 1 / lambda_min(M^-1 A), or 0 */
    double flat;          /* a direction with |p^T A p| <= flat p^T diag(A) p ends the run */
    double deepest;       /* so does sqrt(r^T M^-1 r) this far under the first */
    double start;         /* what the monitor is to call the first residual */
} nc_goal;

typedef struct nc_outcome {
    nc_ending ending;
    int64_t iterations;   /* with those of earlier runs */
    double to_go;         /* if it was too slow, the iterations that it still seemed to need */
    double error;         /* as in the goal */
    double energy;        /* the A-norm of d */
    double amplification; /* the estimate of 1 / lambda_min(M^-1 A) */
    double flatness;      /* the least |p^T A p| / p^T diag(A) p */
    double most_negative; /* and the least of the same with its sign, or 0 */
} nc_outcome;

typedef struct nc_limits {
    int64_t max_iterations;
    double patience; /* give up once this many more iterations seem needed; 0 for never */
} nc_limits;

typedef struct nc_watch {
    nestchol_monitor monitor; /* or NULL */
    void *context;
    double *history; /* takes the monitor's residuals of the first NC_HISTORY iterations; or NULL */
} nc_watch;

enum { NC_ENERGY_DELAY = 4, NC_HISTORY = 4096 };

/* One right-hand side. */
typedef struct nc_rhs_progress {
    nc_goal goal;
    nc_outcome outcome;

    bool running;
    int64_t steps; /* of this run */
    double first_rr, rr, first_rz, second_rz, least_rz, rz;
    double pmp;                     /* p^T M p */
    double ritz, ritz_overlap;      /* see estimate_amplification */
    double error_norm, d_norm;      /* 2-norms, as of the last step's start */
    double energy[NC_ENERGY_DELAY]; /* of the last steps */
    double total_energy;

    /* For the projection of the iterations to go: */
    int64_t checked_at;
    double least_distance, checked_distance, checked_flatness;
} nc_rhs_progress;

/* The caller sets the limits, the watch, the count, and each right-hand side's goal and iterations
 * so far. */
typedef struct nc_progress {
    nc_limits limits;
    nc_watch watch;
    int count;
    nc_rhs_progress rhs[NC_BATCH];
    int64_t iterations; /* the most of any */
} nc_progress;

/* Take |r|^2 and r^T z of the first residual. */
void nc_begin_run(nc_progress *progress, const nc_scalars rr, const nc_scalars rz);

/* Whether any right-hand side is still running. If so, it labels the operator's tasks. */
bool nc_next_iteration(nc_progress *progress, nc_operator *op);

/* Whether right-hand side c should step along p, given p's forms and |d|^2. */
bool nc_may_step(nc_progress *progress, int c, const nc_forms *forms, double dd);

/* Whether it should go on, given the new residual's sums. With rz = 0 it has reached any goal. */
bool nc_may_go_on(nc_progress *progress, int c, double rr, double rz);

/* Tell the watch. */
void nc_end_iteration(nc_progress *progress, nc_operator *op);

#endif
