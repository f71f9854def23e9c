/* A light vertex separator, by the multilevel method: the graph is contracted until it is small,
 * cut there, and the cut is thinned on each graph on the way back. On a grid with few neighbours,
 * the rim of a ball that is grown from a far end is lighter, so that is tried too. */
#ifndef NC_TREE_SEPARATOR_H
#define NC_TREE_SEPARATOR_H

#include "base/arena.h"
#include "tree/graph.h"

typedef enum nc_separator_ways { NC_BOTH_WAYS, NC_BY_CONTRACTION, NC_BY_GROWTH } nc_separator_ways;

/* side[v] = 0, 1 or NC_SEPARATOR, with no edge from 0 to 1. A side may come back empty. The graph
 * must have vertex weights. `ways` says what to try, and takes what is worth trying on the sides.
 */
nestchol_status nc_find_separator(const nc_graph *graph, uint64_t seed, nc_arena *scratch,
                                  nc_separator_ways *ways, int32_t *side);

#endif
