/* A node's sparse front: its scaled summand plus its children's Schur complements. */
#ifndef NC_FACTOR_FRONT_H
#define NC_FACTOR_FRONT_H

#include "factor/rule.h"

/* A front, with both triangles, or a Schur complement, with each pair once. If the rule reads a
 * graph, the diagonal holds the edges to ground. */
typedef struct nc_front {
    nc_rows rows;
    int64_t room;         /* for entries */
    int32_t inherited[2]; /* the pivots that each child passed up to a front */
} nc_front;

/* Give a Schur complement room for n rows and `entries` entries; start[0] is set. */
nestchol_status nc_create_schur(int32_t n, int64_t entries, nc_block *block, nc_rows *rows);

nc_front nc_open_front(const nc_block *block);

/* The summand as the rule sees it: S A S, or the model's graph. The halo's diagonal is zero, so
 * that it collects this subtree's updates alone. */
nestchol_status nc_scaled_summand(const nc_summand *summand, const nc_recipe *recipe,
                                  nc_arena *arena, nc_rows *rows);

nestchol_status nc_assemble_front(const nc_summand *summand, const nc_block *const schur[2],
                                  const nc_recipe *recipe, nc_arena *scratch, nc_block *front);

#endif
