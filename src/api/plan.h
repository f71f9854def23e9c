/* Plans: how a matrix is to be cut up and factored, and what that should cost.
 *
 * Costs are in nanoseconds of one core, from counts alone. They need only rank the plans. */
#ifndef NC_API_PLAN_H
#define NC_API_PLAN_H

#include "api/options.h"
#include "runtime/forest.h"

#define NC_USUAL_DROP_TOL 0.01 /* under `drop` */
#define NC_MOST_PATIENCE 1000.0

typedef struct nc_plan {
    nc_factor_recipe recipe;
    nc_splitting splitting;
    double exact_flops; /* counted if `exact` was analysed, and otherwise estimated */
    double patience;    /* iterations still to go at which a stronger plan pays; 0 for none */
    int stage;          /* how many plans were tried on a right-hand side before it */
    bool last;          /* no stronger plan fits in memory */
    bool blind; /* M may be far too stiff on any mode that is soft in A, even a constant one */
    char reason[400];
} nc_plan;

/* What a plan is made from. */
typedef struct nc_problem {
    const nc_options *options;
    const int32_t *partition;
    double n, nnz;
    int workers;
    bool tangled; /* the graph has no small separators */
    const nc_peers *peers;
} nc_problem;

/* Whether a matrix is too small to be worth splitting. */
bool nc_is_one_leaf(double n, double nnz);

/* Set the plan's recipe and splitting for a rule. The user's options win over the defaults. */
void nc_make_plan(const nc_problem *problem, nc_rule rule, nc_plan *plan);

/* Set tau, and what follows from it. */
void nc_set_drop_tol(const nc_options *options, double drop_tol, nc_factor_recipe *recipe);

/* Spend more on the ordering of an `exact` plan, as far as plan->exact_flops will repay.
 * Returns whether the splitting changed. */
bool nc_refine_exact_plan(const nc_problem *problem, nc_plan *plan);

/* The operations of an exact factorization, guessed from a clustered tree's separators. */
double nc_estimate_flops(const nc_problem *problem, const nc_tree *tree);

/* The operations and the bytes of a forest that was analysed for `exact`. */
void nc_count_exact(const nc_forest *forest, double *flops, double *bytes);

double nc_iteration_cost(const nc_problem *problem, nc_rule rule);
double nc_exact_cost(const nc_problem *problem, double flops);

/* The name that reports give a rule. */
const char *nc_method_name(nc_rule rule);

#endif
