/* A as a sum of one matrix for each node.
 *
 * An entry belongs to the deeper of the two nodes that own its row and its column. A node numbers
 * its own unknowns first, and then its halo: the ancestors' unknowns that its subtree touches, in
 * the order of their positions. */
#ifndef NC_TREE_SUMMAND_H
#define NC_TREE_SUMMAND_H

#include "base/store.h"
#include "sparse/model.h"
#include "sparse/slices.h"
#include "tree/order.h"
#include "tree/tree.h"

typedef struct nc_summand {
    int32_t own, halo;
    int32_t *position;        /* of each halo unknown */
    int32_t *in_parent;       /* and its number in the parent */
    int32_t *original;        /* own + halo rows of A */
    nc_slices matrix;         /* over own + halo unknowns, with both triangles */
    double *inverse_diagonal; /* own; 1 for an empty row */
    /* The model's s and components over own + halo unknowns, each NULL if trivial, and the own
     * unknowns' edges to ground if they were asked for. */
    double *scale;
    uint8_t *component;
    double *ground;
} nc_summand;

static inline int32_t nc_summand_size(const nc_summand *summand)
{
    return summand->own + summand->halo;
}

typedef struct nc_summand_recipe {
    double multiplier; /* a power of two that brings A into float's range */
    const nc_model *model;
    bool grounded;
    nc_ordering ordering; /* each leaf is renumbered in this order, in the tree too */
    bool postordered;
    const nc_row_sum *shared_sums; /* among ranks, those of the rows past the interior */
    bool skewed;                   /* a_ij and a_ji may differ by rounding, and both are kept */
} nc_summand_recipe;

/* Fill summands[t] for each node t. */
nestchol_status nc_build_summands(const nc_parallel *parallel, const nc_csr *a, nc_tree *tree,
                                  const nc_summand_recipe *recipe, nc_store *store,
                                  nc_arena *scratch, nc_summand *summands);

/* The sum of the summands over `multiplier`, in A's own numbering. Collective among peers. */
nestchol_status nc_add_summands(const nc_parallel *parallel, const nc_tree *tree,
                                const nc_summand *summands, double multiplier, nc_peers *peers,
                                nc_arena *arena, nc_csr *a);

#endif
