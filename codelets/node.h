/* The StarPU data of one tree node, and where its tasks go. */
#ifndef NC_CODELETS_NODE_H
#define NC_CODELETS_NODE_H

#include "factor/shape.h"
#include "task/codelet.h"

typedef struct nc_node_data nc_node_data;
struct nc_node_data {
    nc_node_data *parent, *child[2]; /* NULL for none */
    bool remote;                     /* it stands for a subtree on another rank */
    bool has_parent;                 /* here or on another rank */
    nc_placement placement;
    nc_node_facts *facts;

    /* Of the analysis: */
    nc_data summand;
    nc_data halo;     /* for the parent, while the summands are built */
    nc_data symbolic; /* of a leaf, if the rule analyses */

    /* Of the factorization: */
    nc_node_shape shape;
    nc_data front; /* if it is sparse */
    nc_data factor;
    nc_data_list strips; /* the factor's columns, if the front is dense */
    nc_data_list schur;  /* one block or, from a dense front, its halo's strips */
    nc_data coarse_basis;

    /* Of a solve: */
    nc_data vectors, border;
    nc_data *coarse_term;
};

/* Each is NULL where there is no such neighbour. */
static inline nc_data *nc_border_of(nc_node_data *node)
{
    return node && node->has_parent ? &node->border : NULL;
}

static inline nc_data *nc_halo_of(nc_node_data *node)
{
    return node && node->parent ? &node->halo : NULL;
}

/* Strip k of a dense front: those with the pivots, and then those of the halo. */
static inline nc_data *nc_strip_of(const nc_node_data *node, int k)
{
    return k < node->strips.count ? &node->strips.data[k]
                                  : &node->schur.data[k - node->strips.count];
}

#endif
