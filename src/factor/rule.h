/* A rule says what becomes of the fill that elimination makes. Each is one table, in a folder of
 * its own. Outside this folder and policy/, code asks about a rule's properties and never its name.
 */
#ifndef NC_FACTOR_RULE_H
#define NC_FACTOR_RULE_H

#include "base/isa.h"
#include "factor/factor.h"

typedef struct nc_rule nc_rule;

typedef struct nc_recipe {
    const nc_rule *rule;
    double kappa, drop_tol;
    double compensation;   /* how much of each dropped entry moves to the diagonal, from 0 to 1 */
    double shift;          /* the share by which the diagonal is raised, unless it reads a graph */
    const uint8_t *pinned; /* rows of A that are tied to ground by their diagonal entry; or NULL */
    nc_ordering ordering;
    nc_isa isa;
    bool precise; /* store L in the next wider type, since next to nothing is dropped */
    bool single;  /* dense fronts are in floats, so that a small pivot is a breakdown */
} nc_recipe;

static inline bool nc_is_pinned(const nc_recipe *recipe, const nc_summand *summand, int32_t k)
{
    return recipe->pinned && recipe->pinned[summand->original[k]];
}

/* One node's factorization. */
typedef struct nc_node_job {
    const nc_recipe *recipe;
    const nc_summand *summand;
    uint64_t seed;
    const nc_block *symbolic; /* of a leaf, if the rule analyses; otherwise NULL */
    nc_block *front;          /* of an inner node, if it is sparse; otherwise NULL. It is used up */
    nc_arena *scratch;
    nc_block *factor;
    nc_block *schur;        /* NULL if the node leaves none, or if strips make it */
    nc_factor_facts *facts; /* all zeros at first */
} nc_node_job;

/* How an inner node's front is held. */
typedef enum nc_fronts {
    NC_NO_FRONTS,     /* the rule eliminates nothing, so nodes do not depend on each other */
    NC_SPARSE_FRONTS, /* as in front.h */
    NC_DENSE_FRONTS   /* as in exact/strips.h */
} nc_fronts;

struct nc_rule {
    const char *name;
    /* The symbolic factorization of a leaf, whose unknowns then come in a postorder; or NULL. */
    nestchol_status (*analyse)(const nc_summand *summand, nc_arena *scratch, nc_block *symbolic,
                               nc_forecast *forecast);
    /* A breakdown is NESTCHOL_NOT_POSITIVE_DEFINITE, but proves that only if nothing is dropped
     * without compensation. */
    nestchol_status (*factor)(const nc_node_job *job);

    nc_fronts fronts;
    bool exact;       /* M is A, but for rounding */
    bool reads_graph; /* it factors the graph of sparse/model.h, and not A itself */
    bool uses_blas;
    double usual_drop_tol;
    double precise_under; /* the drop_tol under which the recipe is `precise` */
    double least_shift;   /* unless it is */

    /* For policy/costs.h, in nanoseconds for each entry of A: */
    double factor_cost, iteration_cost;
    double price; /* of a factorization, in iterations */
};

extern const nc_rule nc_diagonal_rule, nc_sample_rule, nc_drop_rule, nc_exact_rule;

#endif
