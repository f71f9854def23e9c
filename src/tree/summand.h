/* A as a sum of one matrix for each node.
 *
 * An entry belongs to the deeper of the two nodes that own its row and its column. A node numbers
 * its own unknowns first, and then its halo: the ancestors' unknowns that its subtree touches, in
 * the order of their positions. */
#ifndef NC_TREE_SUMMAND_H
#define NC_TREE_SUMMAND_H

#include "sparse/model.h"
#include "sparse/sell.h"
#include "tree/order.h"
#include "tree/tree.h"

typedef struct nc_summand {
    int32_t own, halo;
    int32_t child_halo[2]; /* 0 in a leaf */
    bool scaled, has_fields, grounded;
    nc_sell matrix;           /* over own + halo unknowns, with both triangles */
    int32_t *original;        /* own + halo rows of A */
    int32_t *child_place[2];  /* the number in this node of each halo unknown of a child */
    double *inverse_diagonal; /* own; 1 for an empty row */
    /* Each of these is NULL unless its flag is set: */
    double *scale;  /* the model's s, over own + halo unknowns */
    uint8_t *field; /* likewise */
    double *ground; /* the own unknowns' edges to ground */
} nc_summand;

nc_summand nc_open_summand(const nc_block *block);

static inline int32_t nc_summand_size(const nc_summand *summand)
{
    return summand->own + summand->halo;
}

typedef struct nc_summand_recipe {
    const nc_csr *a;
    nc_tree *tree;
    double multiplier; /* a power of two that brings A into float's range */
    const nc_model *model;
    bool grounded;
    nc_ordering ordering; /* each leaf is renumbered in this order, in the tree too */
    bool postordered;
    const nc_row_sum *shared_sums; /* under a frame, those of the rows past the interior */
    bool skewed;                   /* a_ij and a_ji may differ by rounding, and both are kept */
} nc_summand_recipe;

/* Build node t's summand, after those of its children. Each node leaves a list of its halo, which
 * only its parent needs. A leaf takes NULL for the children's lists, and the root for its own. */
nestchol_status nc_build_summand(const nc_summand_recipe *recipe, int32_t t,
                                 const nc_block *const child_halo[2], nc_arena *scratch,
                                 nc_block *summand, nc_block *halo);

#endif
