/* The exact factorization of an inner node, which is one dense front.
 *
 * The front is cut into strips of columns, each a block with one panel, so that its steps can run
 * as separate tasks. A strip is assembled, takes the updates of the pivot strips before it, and is
 * then factored if it holds pivots. The pivot strips become the node's dense columns. Those of the
 * halo become its Schur complement, and so their indices count the halo's unknowns from 0. */
#ifndef NC_FACTOR_EXACT_STRIPS_H
#define NC_FACTOR_EXACT_STRIPS_H

#include "factor/rule.h"

enum { NC_STRIP = 256 };

static inline int32_t nc_strip_count(int32_t columns)
{
    return (columns + NC_STRIP - 1) / NC_STRIP;
}

/* Create the rest of the node's factor, which has no columns itself, and foretell its facts. */
nestchol_status nc_start_dense_front(const nc_node_job *job);

/* Create the strip that starts at column `first` of the front, from the summand and the blocks of
 * the children's Schur complements. Of the job, this takes the recipe, the summand and the scratch.
 */
nestchol_status nc_assemble_strip(const nc_node_job *job, const nc_block_list children[2],
                                  int32_t first, nc_block *strip);

nestchol_status nc_update_strip(const nc_recipe *recipe, const nc_block *pivots, nc_block *strip);

/* Adds to the count of null pivots. */
nestchol_status nc_factor_strip(const nc_recipe *recipe, nc_block *strip, int64_t *null_pivots);

#endif
