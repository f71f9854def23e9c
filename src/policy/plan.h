/* A plan: how a matrix is to be cut up and factored. The functions of this folder are pure. They go
 * by counts and never by the clock, so that runs repeat. */
#ifndef NC_POLICY_PLAN_H
#define NC_POLICY_PLAN_H

#include "policy/costs.h"
#include "policy/options.h"
#include "sparse/features.h"

#define NC_MOST_PATIENCE 1000.0

/* What a plan must pass before it is kept. */
typedef enum nc_trial {
    NC_NO_TRIAL,
    NC_PROBE, /* a few iterations on a random right-hand side */
    NC_COUNT  /* a count of the exact factor's operations and bytes */
} nc_trial;

typedef struct nc_plan {
    nc_recipe recipe;
    nc_splitting splitting;
    double exact_flops; /* counted if `exact` was analysed, and otherwise estimated; 0 at first */
    double patience;    /* iterations still to go at which a stronger plan pays; 0 for none */
    bool blind; /* M may be far too stiff on any mode that is soft in A, even a constant one */

    /* Of an exact factor in floats: */
    bool floats_chosen;   /* the user named no precision */
    bool doubles_refused; /* there was no memory for them */
    double double_price;  /* of factoring again in doubles, in iterations */

    /* Its place on the ladder of ladder.h: */
    bool automatic; /* the user named no method */
    bool last;      /* no other plan is to follow it for being too slow */
    int slow_plans; /* that came before it */
    nc_trial trial;
    double most_flops;    /* that pass the count */
    double next_drop_tol; /* of the `drop` that follows a failed count; 0 for the usual one */
    char reason[400];
} nc_plan;

/* What a plan is made from. */
typedef struct nc_situation {
    const nc_options *options;
    const int32_t *partition; /* the caller's, or NULL */
    nc_size size;
    nc_features features;
    bool diagonal; /* the matrix is */
    int workers;
    double swap_limit; /* the bytes past which blocks are swapped to disk; 0 if they never are */
    /* Where several processes share the matrix; otherwise 0, 1 and NULL: */
    int part, parts;
    const nc_frame *frame;
} nc_situation;

/* Whether a matrix is too small to be worth splitting. */
bool nc_is_one_leaf(nc_size size);

/* Set the plan's recipe and splitting for a rule. The user's options win over the defaults. */
void nc_use_rule(const nc_situation *situation, const nc_rule *rule, nc_plan *plan);

/* Set tau, and what follows from it. */
void nc_set_drop_tol(const nc_options *options, double drop_tol, nc_recipe *recipe);

/* Let an exact plan start on a cheap tree, for an estimate. The second call gives it its proper
 * one, and returns whether that differs. */
void nc_start_on_cheap_tree(const nc_situation *situation, nc_plan *plan);
bool nc_refine_ordering(const nc_situation *situation, nc_plan *plan);

/* Choose the precision of an exact plan, from its count over all processes. */
void nc_choose_precision(const nc_situation *situation, nc_exact_count count, nc_plan *plan);

/* Ask for more leaves, if the largest of those that were counted leaves too little room to swap in.
 * Returns whether the splitting changed. */
bool nc_refine_leaves(const nc_situation *situation, int32_t leaves, double leaf_bytes,
                      nc_plan *plan);

#endif
