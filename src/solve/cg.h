/* The scalar side of preconditioned conjugate gradients, for up to NC_LANES right-hand sides.
 *
 * A run solves A d = r from d = 0, until its own recurrences say that a goal is reached. Whether
 * the caller's x is right is for verdict.h to say.
 *
 * The vector work goes in stages, each a pass or two over the tree. After a stage nc_cg_decide
 * reads its sums and names the next one. Since r^T M^-1 r falls out of the forward sweep, an
 * iteration needs just one pass down and one pass up. */
#ifndef NC_SOLVE_CG_H
#define NC_SOLVE_CG_H

#include "base/numbers.h"
#include "solve/coarse.h"
#include "solve/verdict.h"

typedef enum nc_stage {
    NC_START,   /* load r; forward sweep */
    NC_ITERATE, /* backward sweep; d += alpha p; p = z + beta p; q = A p; nc_cg_step;
                   r -= alpha q; forward sweep */
    NC_FINISH,  /* store d + alpha p */
    NC_DONE
} nc_stage;

/* d is a correction to some x. A run ends once all of the bounds that are not 0 hold. */
typedef struct nc_goal {
    double residual;         /* on |r|, relative to the first */
    double preconditioned;   /* on sqrt(r^T M^-1 r), likewise */
    double error;            /* on the estimated error, relative to the larger of x and d */
    double own_error;        /* on the same, relative to d */
    double energy;           /* on the last few steps, relative to the larger of x and d */
    bool by_energy;          /* errors count in the A-norm alone, and otherwise in the 2-norm too */
    double x_norm, x_energy; /* the 2-norm and the A-norm of x */

    double amplification;  /* a known lower bound on 1 / lambda_min(M^-1 A), or 0 */
    double flat;           /* a direction with |p^T A p| <= flat p^T diag(A) p ends the run */
    const uint8_t *pinned; /* rows of A whose diagonal entry counts twice; or NULL */
    double deepest;        /* so does sqrt(r^T M^-1 r) this far under the first */
    double start;          /* what the monitor is to call the first residual */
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

typedef struct nc_cg_limits {
    int64_t max_iterations;
    double patience; /* give up once this many more iterations seem needed; 0 for never */
} nc_cg_limits;

enum { NC_ENERGY_DELAY = 4, NC_HISTORY = 4096 };

/* One right-hand side. */
typedef struct nc_lane {
    const double *r;           /* in A's numbering; NULL for an unused lane */
    double *d;                 /* may be r, or NULL */
    nc_power r_scale, d_scale; /* on the way in, and on the way out */
    nc_goal goal;
    nc_outcome outcome;

    bool running;
    int64_t steps; /* of this run */
    double first_rr, rr, first_rz, least_rz, rz;
    double pmp;                     /* p^T M p */
    double ritz, ritz_overlap;      /* see estimate_amplification */
    double error_norm, d_norm;      /* 2-norms, as of the last step's start */
    double energy[NC_ENERGY_DELAY]; /* of the last steps */
    double total_energy;

    /* For the projection of the iterations to go: */
    int64_t checked_at;
    double least_distance, checked_distance, checked_flatness;
} nc_lane;

/* Sums over all nodes. */
typedef struct nc_totals {
    nc_curvature curvature;
    nc_sums sums;
    bool cancelled;
} nc_totals;

void nc_add_curvature(const nc_curvature *from, nc_curvature *to);
void nc_add_sums(const nc_sums *from, nc_sums *to);
void nc_add_totals(const nc_totals *from, nc_totals *to);

typedef struct nc_cg {
    nc_totals totals;
    nc_stage stage;
    int width;
    const nc_kernels *kernels;
    const nc_coarse *coarse; /* or NULL */
    double coarse_rz[NC_LANES];
    nc_cg_limits limits;
    bool one_step; /* M is A, so the first step is a whole one and the last, and its residual is not
                      swept */
    bool cancelled; /* by this rank, which the others learn from the next totals */
    double alpha[NC_LANES], beta[NC_LANES];
    nc_lane lane[NC_LANES];
    int64_t iterations;
    double residual; /* the recurrence's, and the largest */
    double *history; /* of that, for the first NC_HISTORY iterations; or NULL */
} nc_cg;

/* Choose alpha from the totals. */
void nc_cg_step(nc_cg *cg);

/* End a stage, from the totals. */
void nc_cg_decide(nc_cg *cg);

/* Between stages: take no further step. */
void nc_cg_cancel(nc_cg *cg);

#endif
