/* Clusters as Voronoi cells, for a matrix whose numbering gives the workers no bands to share.
 *
 * All cells grow from random seeds at once, a layer in each round. A row goes to the least cell
 * among those that reach it first, whichever worker gets there first. */
#ifndef NC_TREE_CELLS_H
#define NC_TREE_CELLS_H

#include "base/parallel.h"
#include "sparse/csr.h"

/* Give each of A's rows a cell of about `size` rows, or NC_HUB. Those from `interior` on count as
 * hubs. Some of the `count` cells may be empty. */
nestchol_status nc_grow_cells(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                              int32_t size, nc_arena *scratch, int32_t *cell, int32_t *count);

#endif
