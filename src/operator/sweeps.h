/* One node's share of a pass of pass.h. Each function sets the node's sums.
 *
 * On the way up, a border holds the node's part of the product at its halo, and then what the sweep
 * has added to its halo and left at the pivots that it passes up. A parent adds its children's
 * borders in their order, so the bits never depend on the schedule. On the way down, a border holds
 * the solution at the halo and at those pivots. */
#ifndef NC_OPERATOR_SWEEPS_H
#define NC_OPERATOR_SWEEPS_H

#include "operator/vectors.h"

nestchol_status nc_pass_up(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums);
nestchol_status nc_pass_down(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums);
void nc_pass_locally(const nc_pass *pass, const nc_node_blocks *blocks, nc_sums *sums);

/* Between the two sweeps: add the nodes' terms, and solve with the coarse factor. */
nestchol_status nc_solve_coarse(const nc_pass *pass, const nc_block *factor, nc_block_list terms,
                                nc_arena *scratch, nc_block *solution, nc_sums *sums);

#endif
