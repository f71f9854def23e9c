/* The scalar side of preconditioned conjugate gradients, for up to NC_LANES right-hand sides.
 *
 * The vector work goes in rounds, each a pass or two over the tree. After a round nc_cg_decide
 * reads its sums and names the next one. Since r^T M^-1 r falls out of the forward sweep, an
 * iteration needs just one pass down and one pass up. */
#ifndef NC_SOLVE_CG_H
#define NC_SOLVE_CG_H

#include "solve/coarse.h"

typedef enum nc_round {
    NC_START,   /* load b and the guess; r = b - A x; forward sweep */
    NC_ITERATE, /* backward sweep; x += alpha p; p = z + beta p; q = A p; nc_cg_step;
                   r -= alpha q; forward sweep */
    NC_VERIFY,  /* x += alpha p; r = b - A x */
    NC_RESUME,  /* store the improved x; forward sweep */
    NC_FINISH,  /* store the improved x */
    NC_DONE
} nc_round;

typedef enum nc_stop { NC_STOP_RESIDUAL, NC_STOP_ENERGY } nc_stop;

typedef struct nc_cg_limits {
    nc_stop stop;
    int64_t max_iterations;
    double patience; /* give up once this many more iterations seem needed; 0 for never */
} nc_cg_limits;

enum { NC_ENERGY_DELAY = 4, NC_HISTORY = 4096 };

/* One right-hand side. The vectors hold b times `multiplier`, which brings its entries near 1. */
typedef struct nc_lane {
    const double *b, *guess; /* in A's numbering; either may be NULL for zeros */
    double *x;
    double multiplier, tol;

    nestchol_status status; /* once it is `finished` */
    bool finished;
    bool running;  /* it takes steps; otherwise it waits for the next verification */
    bool improved; /* x is the best so far, and is to be stored */
    bool stored;
    bool broken;
    double to_go; /* if it lost patience, the iterations that it still seemed to need */
    int64_t iterations;
    double residual; /* the best true one, relative to b */

    double noise; /* how far rounding in its product may have moved that */

    double b_norm, b_scaled_norm, scaled_goal;
    double rz, least_rz;
    double distance;       /* of the residual from its goal, as a ratio */
    double start_distance; /* when the recurrence last started */
    double best_distance;  /* at a verification */
    double least_distance, checked_distance;
    int64_t checked_at;
    int stalls;
    double energy[NC_ENERGY_DELAY], total_energy;
} nc_lane;

/* Sums over all nodes. */
typedef struct nc_totals {
    nc_curvature curvature;
    nc_sums sums;
    nc_sums b_sums; /* of b alone, from NC_START */
    bool cancelled;
} nc_totals;

void nc_add_curvature(const nc_curvature *from, nc_curvature *to);
void nc_add_sums(const nc_sums *from, nc_sums *to);
void nc_add_totals(const nc_totals *from, nc_totals *to);

typedef struct nc_cg {
    nc_totals totals;
    nc_round round;
    int width;
    const nc_kernels *kernels;
    const nc_coarse *coarse; /* or NULL */
    double coarse_rz[NC_LANES];
    nc_cg_limits limits;
    double matrix_multiplier;
    bool guessed;
    bool exact;     /* the first step should be the last, so its residual is not swept */
    bool cancelled; /* by this rank, which the others learn from the next totals */
    double alpha[NC_LANES], beta[NC_LANES];
    nc_lane lane[NC_LANES];
    int64_t iterations;
    double residual; /* the recurrence's, and the largest */
    double *history; /* of that, for the first NC_HISTORY iterations */
} nc_cg;

/* Whether this round goes straight from its step to a verification. */
static inline bool nc_cg_hurries(const nc_cg *cg)
{
    return cg->exact && cg->round == NC_ITERATE && cg->iterations == 0 &&
           cg->limits.stop == NC_STOP_RESIDUAL;
}

/* Choose alpha from the totals. */
void nc_cg_step(nc_cg *cg);

/* End a round, from the totals. */
void nc_cg_decide(nc_cg *cg);

/* Between rounds: halt the lanes that still run. */
void nc_cg_cancel(nc_cg *cg);

#endif
