/* The factor as one triangular matrix: its order of elimination, and its pattern. */
#ifndef NC_SOLVER_PATTERN_H
#define NC_SOLVER_PATTERN_H

#include "runtime/tree_data.h"

/* As nestchol_get_pivots and nestchol_get_pattern, for a tree that one process has factored. */
nestchol_status nc_list_pivots(nc_tree_data *data, nestchol_pivot *pivots);
nestchol_status nc_count_pattern(nc_tree_data *data, int64_t side, int64_t *cells);

#endif
