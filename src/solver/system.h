/* The right-hand sides of a solve while they are refined, and the residuals of their x. */
#ifndef NC_SOLVER_SYSTEM_H
#define NC_SOLVER_SYSTEM_H

#include "solver/operations.h"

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
    nc_system *open[NC_BATCH];
} nc_batch;

static inline size_t nc_vector_bytes(const nc_batch *batch)
{
    return (size_t)batch->solver->data.tree.n * sizeof(double);
}

/* The ratio of two norms, from their squares. */
static inline double nc_ratio(double above, double below)
{
    return above == 0 ? 0 : sqrt(above) / sqrt(fabs(below));
}

/* Residuals are in units that bring the largest b_i / a_ii, and so x, near 1. */
int nc_x_exponent(const nc_batch *batch, const nc_system *system);

/* Whether the null vectors are those of a matrix that A was rounded from, and A itself is regular.
 * Rounding that only made it asymmetric leaves it singular to PCG. */
bool nc_is_rounded(const nestchol_solver *solver);

/* Set x from a vector, or to zero for NULL. */
void nc_set_x(const nc_batch *batch, const nc_system *system, const double *from);

/* Find each system's residual, and the evidence that it gives. The second also keeps it, for a
 * round that corrects x. */
nestchol_status nc_weigh_residuals(const nc_batch *batch);
nestchol_status nc_keep_residuals(const nc_batch *batch);

/* The error that r would stand for if it lay in the softest rows, as the stopping rule counts it.
 */
double nc_error_in_soft_rows(const nc_batch *batch, const nc_system *system);

#endif
