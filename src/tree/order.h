/* Orders for the unknowns that one node eliminates. */
#ifndef NC_TREE_ORDER_H
#define NC_TREE_ORDER_H

#include "sparse/rows.h"

typedef enum nc_ordering {
    NC_ORDER_AMD, /* approximate minimum degree, with the halo counted in the degrees */
    NC_ORDER_ND,
    NC_ORDER_RCM,
    NC_ORDER_BFS,
    NC_ORDER_NATURAL
} nc_ordering;

/* Order the first `own` rows of a symmetric matrix; the others are its halo, and stay in place.
 * order[k] is the row that comes k-th, for all rows->n of them. */
nestchol_status nc_order(const nc_rows *rows, int32_t own, nc_ordering ordering, nc_arena *scratch,
                         int32_t *order);

/* Rearrange such an order so that each subtree of its elimination tree is a range. */
nestchol_status nc_postorder(const nc_rows *rows, int32_t own, nc_arena *scratch, int32_t *order);

#endif
