/* The three things that we ask of SCOTCH. Calls repeat exactly, and may run at once. */
#ifndef NC_TREE_SCOTCH_H
#define NC_TREE_SCOTCH_H

#include "base/arena.h"
#include "tree/graph.h"

/* SCOTCH and CAMD count edges in 32 bits. */
nestchol_status nc_check_edge_count(int64_t edges);

/* side[v] = 0 or 1, with a light cut and sides that weigh as share : 1 - share. */
nestchol_status nc_scotch_bisect(const nc_graph *graph, double share, uint64_t seed, int32_t *side);

/* side[v] = 0, 1 or NC_SEPARATOR, with no edge from 0 to 1. A side may come back empty. */
nestchol_status nc_scotch_separate(const nc_graph *graph, uint64_t seed, nc_arena *scratch,
                                   int32_t *side);

/* A nested dissection of the first `own` vertices, with the others as their halo. */
nestchol_status nc_scotch_order(const nc_graph *graph, int32_t own, nc_arena *scratch,
                                int32_t *order);

#endif
