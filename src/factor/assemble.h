/* A node's front: its scaled summand plus its children's Schur complements. */
#ifndef NC_FACTOR_ASSEMBLE_H
#define NC_FACTOR_ASSEMBLE_H

#include "factor/factor.h"

/* A child, as its parent sees it. */
typedef struct nc_contribution {
    const nc_summand *summand;
    nc_block *schur;
} nc_contribution;

/* The summand as the rule sees it: S A S, or under `sample` the model's graph. The halo's diagonal
 * is zero, so that it collects this subtree's updates alone. */
nestchol_status nc_scaled_summand(const nc_summand *summand, const nc_factor_recipe *recipe,
                                  nc_arena *arena, nc_rows *rows);

/* Assemble the sparse front of an inner node, and free the children's Schur complements. */
nestchol_status nc_assemble(const nc_summand *summand, const nc_contribution children[2],
                            const nc_factor_recipe *recipe, nc_arena *scratch, nc_block *front);

#endif
